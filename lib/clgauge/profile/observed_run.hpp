// Runs an application with lib/interpose in it, and answers what that library asks.
#pragma once

#include "clgauge/platform/application.hpp"
#include "clgauge/platform/observer_port.hpp"
#include "clgauge/profile/profile.hpp"

namespace clgauge {

class observed_run {
 public:
  /// Answers the requests that only a capture makes.
  using recorder = std::function<message(pid_t process, const message& said, const std::vector<std::string>& payloads)>;

  /// Returns once the application has ended. No signal stops this process for as long as the object lives. Throws
  /// not_started.
  observed_run(const std::vector<std::string>& command, profile& times, recorder record = {});

  /// What waitpid told.
  [[nodiscard]] int status() const { return application_.status().value(); }
  /// Whether any of its processes loaded the OpenCL drivers.
  [[nodiscard]] bool used_opencl() const { return used_opencl_; }

 private:
  environment changes();
  void serve(const connection& link);
  message answer(pid_t process, const message& said, const std::vector<std::string>& payloads);

  profile& times_;
  recorder record_;
  bool used_opencl_ = false;
  observer_port port_;
  application application_;
};

}  // namespace clgauge
