// Someone else's program, run as it would run alone: with this process's streams, terminal and signals.
#pragma once

#include "clgauge/platform/process.hpp"

namespace clgauge {

/// With the exit code that a shell would give.
struct not_started : std::runtime_error {
  not_started(const std::string& reason, int exit_code) : runtime_error(reason), code(exit_code) {}
  int code;
};

/// While it lives, signals that are sent to this process go to the application. It dies if this process is killed.
class application {
 public:
  /// Throws not_started.
  application(const std::vector<std::string>& command, const environment& changes);
  application(const application&) = delete;
  application& operator=(const application&) = delete;
  ~application();

  /// Until there is something to read from `descriptor`, or a signal comes, or the time is over.
  void wait(int descriptor, seconds timeout);
  /// Once it has ended: what waitpid told.
  [[nodiscard]] std::optional<int> status() const { return status_; }

 private:
  sigset_t before_{};
  int signals_ = -1;
  pid_t id_ = -1;
  std::optional<int> status_;
};

/// The exit code in that status. If it tells of a signal, this process dies of the same.
int end_like(int status);

}  // namespace clgauge
