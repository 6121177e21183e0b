// A child process that is talked to in lines, and that cannot outlive its parent.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "clgauge/base/time.hpp"

namespace clgauge {

/// The variable that makes this program a worker, and the descriptor on which it then finds its supervisor.
inline constexpr const char* worker_variable = "CLGAUGE_WORKER";
inline constexpr int worker_socket = 3;

/// The user asked the program to stop.
struct interrupted : std::exception {};

/// The child died, or fell silent and was killed.
struct process_lost : std::runtime_error {
  process_lost(bool silent, const std::string& reason) : runtime_error(reason), hung(silent) {}
  static process_lost silence(seconds timeout);

  bool hung;
  std::string doing;  ///< the last that it told of
};

/// While it lives, SIGINT, SIGTERM and SIGHUP are held back until someone waits for a child.
class stop_signals {
 public:
  stop_signals();
  stop_signals(const stop_signals&) = delete;
  stop_signals& operator=(const stop_signals&) = delete;
  ~stop_signals();

  /// Readable once a signal has come.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  sigset_t before_{};
  int descriptor_;
};

/// Changes to a child's environment.
using environment = std::map<std::string, std::string>;

class process {
 public:
  /// The child's standard output goes to standard error, where a driver's or a kernel's printing can do no harm.
  process(const std::vector<std::string>& command, const environment& changes, const stop_signals& signals);
  process(const process&) = delete;
  process& operator=(const process&) = delete;
  /// Kills the child and whatever it started.
  ~process();

  /// Kills it without waiting. Its teardown is over once this object is gone.
  void dismiss() const;
  /// Returns once it stands still. Whatever it started stops too.
  void pause() const;
  void resume() const;
  void send(std::string_view line) const;
  /// Throws process_lost or interrupted.
  std::string receive(seconds timeout);
  /// False if none has said anything, or ended, within that time. Throws interrupted.
  static bool wait_for_any(const std::vector<const process*>& children, seconds timeout);
  /// Whether `receive` would not have to wait.
  [[nodiscard]] bool has_news() const { return received_.contains('\n') || wait_for_any({this}, {}); }

 private:
  /// Returns how it ended.
  int kill();

  const stop_signals& signals_;
  pid_t id_ = -1;
  int socket_ = -1;
  std::string received_;
};

/// The result of a system call. Throws std::system_error if it is negative.
int checked(int result, const char* call);

/// A closed pipe or a limit on file size then comes back as an error, and does not end a run that has results to save.
void ignore_failed_writes();

/// A path that names the running program even if its file is rebuilt meanwhile, and still does so behind a wrapper.
std::string own_executable();
/// A fingerprint of that program.
const std::string& own_build();

/// What a child calls first: it takes this name, and will die with its parent.
void attach_to_parent(const char* name);

/// Becomes that program. Returns only if it cannot, with errno set.
void execute(std::vector<std::string> command);

/// Runs a command in `folder`, without a shell or any input, and with both of its outputs going to a new file. Returns
/// how it failed, or nothing if it did not.
std::string run_to_end(std::vector<std::string> command, const std::filesystem::path& folder,
                       const std::filesystem::path& output);

/// Writes a line to a socket; a peer that is gone shows when reading.
void send_line(int socket, std::string_view line);

/// The next line from a socket, of which `received` holds what was read before; nothing at the end.
/// `wait` is called before each read.
std::optional<std::string> receive_line(int socket, std::string& received, const std::function<void()>& wait);

}  // namespace clgauge
