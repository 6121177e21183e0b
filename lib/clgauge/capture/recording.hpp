// Decides which launches of an application are captured, and keeps them: one for each kernel and launch shape.
#pragma once

#include "clgauge/base/pattern.hpp"
#include "clgauge/capture/captured_launch.hpp"
#include "clgauge/capture/data_store.hpp"
#include "clgauge/capture/program_store.hpp"
#include "clgauge/profile/profile.hpp"

namespace clgauge {

struct capture {
  std::string name;  ///< of its kernel file, without the extension
  std::size_t device = 0;
  command_class shape;
  std::optional<captured_launch> launch;
  std::string failure;  ///< why it has none, or one that never ended
};

class recording {
 public:
  static constexpr std::size_t most_captures = 2000;
  static constexpr std::size_t most_shapes = 64;  ///< of one kernel

  /// `times` numbers the kernels and the queues.
  recording(const profile& times, const std::filesystem::path& folder, row_filter filter, std::size_t data_limit);

  /// As an observed_run::recorder.
  message answer(pid_t process, const message& said, const std::vector<std::string>& payloads);
  /// Names the captures, and writes their programs.
  std::vector<capture> finish();

  [[nodiscard]] std::size_t data_bytes() const { return data_.bytes(); }
  /// The kernels of which some shapes were left out, because of the limits above.
  [[nodiscard]] const std::set<std::string>& cut_short() const { return cut_short_; }

 private:
  struct snapshot {
    captured_launch launch;
    std::vector<data_store::handle> files;
  };

  struct subject {
    std::size_t order = 0, device = 0;
    int tries = 0;
    bool settled = false;
    std::optional<snapshot> taken;
    std::map<pid_t, snapshot> begun;
    std::string failure;
  };

  bool admit(const command_class& launched, std::size_t queue);
  void begin(subject& own, pid_t process, const command_class& launched, const message& said);
  void store(snapshot& into, std::string captured_memory::* when, const std::vector<std::string>& contents);
  bool step(subject& own, pid_t process, const command_class& launched, const message& said,
            const std::vector<std::string>& payloads);

  const profile& times_;
  std::filesystem::path folder_;
  row_filter filter_;
  data_store data_;
  program_store programs_;
  std::map<command_class, subject> subjects_;
  std::map<std::uint32_t, std::size_t> shapes_;  ///< by kernel
  std::set<std::string> cut_short_;
};

}  // namespace clgauge
