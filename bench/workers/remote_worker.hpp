// The supervisor's handle on one worker. Any call may throw process_lost or interrupted; a call that failed in the
// worker throws input_error or std::runtime_error.
#pragma once

#include <functional>

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/platform/process.hpp"
#include "clgauge/results/json.hpp"
#include "clgauge/tune/compile_ahead.hpp"
#include "commands/options.hpp"
#include "workers/scheduled_row.hpp"
#include "workers/verified_cache.hpp"

namespace clgauge {
struct captured_launch;
struct replay_outcome;
}  // namespace clgauge

namespace clgauge::cli {

/// How to start a worker: this program again, with the same arguments.
struct launcher {
  launcher(const options& given, const stop_signals& stops);

  std::vector<std::string> command;
  seconds timeout;
  const stop_signals& signals;
  std::shared_ptr<const std::filesystem::path> data_directory;  ///< for what data commands make
};

/// What a worker's own options ask for.
struct greeting {
  std::string device;
  std::string catalog;
  std::vector<scheduled_row> rows;
  bool built_in = true;
  row_request asked;  ///< what its options say of tuning and energy
};

using search_listener = std::function<void(const trial_event&)>;

/// What a worker may turn to its supervisor with, while it is at a row.
struct row_listener {
  search_listener search;
  std::function<seconds(const compile_request&)> compilers;
};

class remote_worker {
 public:
  remote_worker(const launcher& how, environment changes);

  void dismiss() { child_.dismiss(); }
  [[nodiscard]] const process& child() const { return child_; }

  greeting greet();
  /// Has it load the drivers, without waiting for that. `discover` then only takes the answer.
  void start_discovery();
  std::vector<platform_info> discover();
  std::string load_error(const std::string& library);
  void open(const device_info& device);
  std::string kernel_template(const std::filesystem::path& target);
  device_traits probe_device();
  replay_outcome replay(const captured_launch& launch, const std::filesystem::path& draft);
  /// Gets ready for rows, with what earlier workers found.
  void begin(const std::string& catalog, const device_traits& traits, const verified_cache& found);
  /// Adds to `found`.
  row_outcome run(const row_request& request, verified_cache& found, const row_listener& listen);

  /// These two do not wait: the first stands for `open` and `begin`, and the second may follow it at once.
  void start_as_compiler(const device_info& device, const std::string& catalog, const device_traits& traits);
  void start_compiling(const std::string& row, const variant& chosen);
  /// What that took, if it is done by now.
  std::optional<seconds> compile_time();
  [[nodiscard]] bool is_starting() const { return unanswered_ > 1; }

 private:
  void post(const json& request);
  json call(const json& request, const row_listener& listen = {});
  /// Waits for one line, and returns the reply if that is what it is.
  std::optional<json> take_line(const row_listener& listen);
  json answer(const row_listener& listen = {});
  [[nodiscard]] json open_request(const device_info& device) const;

  seconds timeout_;
  std::shared_ptr<const std::filesystem::path> data_directory_;
  process child_;
  std::size_t unanswered_ = 0;
  std::string doing_;
};

}  // namespace clgauge::cli
