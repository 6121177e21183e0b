#include "clgauge/platform/application.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace clgauge {

application::application(const std::vector<std::string>& command, const environment& changes) {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD})
    sigaddset(&watched, each);
  sigprocmask(SIG_BLOCK, &watched, &before_);
  signals_ = checked(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd");
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> failure{};
  checked(pipe2(failure.data(), O_CLOEXEC), "pipe");
  id_ = checked(fork(), "fork");
  int error = 0;
  if (id_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &before_, nullptr);
    for (const auto& [name, value] : changes) setenv(name.c_str(), value.c_str(), 1);
    execute(command);
    error = errno;
    _exit(write(failure[1], &error, sizeof error) > 0 ? 0 : 127);
  }
  ignore_failed_writes();
  close(failure[1]);
  const bool failed = read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  if (failed)
    throw not_started(fmt::format("cannot start {}: {}", command[0], std::strerror(error)),
                      error == ENOENT ? 127 : 126);
}

application::~application() {
  for (signalfd_siginfo late{}; read(signals_, &late, sizeof late) > 0;) {
  }
  close(signals_);
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

void application::wait(int descriptor, seconds timeout) {
  std::array<pollfd, 2> watched{{{signals_, POLLIN, 0}, {descriptor, POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(timeout.count() * 1000)) <= 0 || status_) return;
  for (signalfd_siginfo caught{}; watched[0].revents != 0 && read(signals_, &caught, sizeof caught) > 0;) {
    // The terminal sends its signals to the application itself.
    if (caught.ssi_signo != SIGCHLD && caught.ssi_code != SI_KERNEL) kill(id_, static_cast<int>(caught.ssi_signo));
  }
  if (int state = 0; waitpid(id_, &state, WNOHANG) == id_) status_ = state;
}

int end_like(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  // The core that matters is the application's.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(WTERMSIG(status), SIG_DFL);
  std::raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

}  // namespace clgauge
