#include "clgauge/platform/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstring>
#include <system_error>
#include <utility>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (auto& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  return words;
}

/// From what waitpid tells.
std::string ending_of(int state) {
  return WIFSIGNALED(state) ? fmt::format("died of signal {} ({})", WTERMSIG(state), strsignal(WTERMSIG(state)))
                            : fmt::format("exited with code {}", WEXITSTATUS(state));
}

/// No other thread of the supervisor is at work, so the child may use the whole library before it execs.
[[noreturn]] void become(const std::vector<std::string>& command, const environment& changes, int socket,
                         pid_t parent) {
  // In a group of its own it gets no Ctrl-C, and can be killed along with a driver's compiler.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGPIPE, SIG_DFL);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup2(socket, worker_socket);
  fcntl(worker_socket, F_SETFD, 0);

  // Google Benchmark reads these before main, and they would steer the timing loop.
  std::vector<std::string> leaks;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("BENCHMARK_")) leaks.emplace_back(*entry, std::strcspn(*entry, "="));
  }
  for (const auto& name : leaks) unsetenv(name.c_str());
  for (const auto& [name, value] : changes) setenv(name.c_str(), value.c_str(), 1);

  execute(command);
  fmt::print(stderr, "cannot start {}: {}\n", command[0], std::strerror(errno));
  _exit(127);
}

}  // namespace

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

void ignore_failed_writes() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::string own_executable() {
  // Under an emulator, this process's exe is the emulator to every other process.
  static const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  return fmt::format("/proc/{}/fd/{}", getpid(), file);
}

const std::string& own_build() {
  static const auto build = fingerprint(read_file(own_executable(), 4 * gibi));
  return build;
}

void attach_to_parent(const char* name) {
  // A compiler that the driver starts must not keep the socket open after this process has died.
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  unsetenv(worker_variable);
  prctl(PR_SET_NAME, name);
  // Behind a shell, the supervisor's own request for this went to the shell.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void execute(std::vector<std::string> command) {
  const auto words = pointers_to(command);
  execvp(words[0], words.data());
}

std::string run_to_end(std::vector<std::string> command, const std::filesystem::path& folder,
                       const std::filesystem::path& output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_EXCL,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const auto words = pointers_to(command);
  pid_t id = 0;
  const int error = posix_spawnp(&id, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return fmt::format("cannot be started: {}", std::strerror(error));
  int state = 0;
  while (waitpid(id, &state, 0) < 0 && errno == EINTR) {
  }
  return state == 0 ? "" : ending_of(state);
}

process_lost process_lost::silence(seconds timeout) {
  return {true, fmt::format("no sign of life for {:g} s (--timeout)", timeout.count())};
}

stop_signals::stop_signals() {
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  // Under nohup a hang-up is ignored, and must stay so.
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&stops, SIGHUP);
  sigprocmask(SIG_BLOCK, &stops, &before_);
  descriptor_ = checked(signalfd(-1, &stops, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd");
}

stop_signals::~stop_signals() {
  // A signal that is still pending has been dealt with, or came too late to matter.
  for (signalfd_siginfo pending{}; read(descriptor_, &pending, sizeof pending) > 0;) {
  }
  close(descriptor_);
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

process::process(const std::vector<std::string>& command, const environment& changes, const stop_signals& signals)
    : signals_(signals) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  const auto parent = getpid();
  id_ = checked(fork(), "fork");
  if (id_ == 0) become(command, changes, ends[1], parent);
  setpgid(id_, id_);
  close(ends[1]);
  socket_ = ends[0];
}

process::~process() {
  if (id_ > 0) kill();
  close(socket_);
}

void process::dismiss() const {
  if (id_ < 0) return;
  ::kill(-id_, SIGKILL);
  ::kill(id_, SIGKILL);
}

int process::kill() {
  dismiss();
  const auto id = std::exchange(id_, -1);
  // A process that is stuck inside a kernel driver cannot die, and must not hold up the run.
  int state = 0;
  for (const auto start = host_clock::now(); waitpid(id, &state, WNOHANG) == 0 && since(start) < seconds(10);)
    usleep(200);
  return state;
}

void process::send(std::string_view line) const { send_line(socket_, line); }

void process::pause() const {
  ::kill(-id_, SIGSTOP);
  // A thread that is in vfork never reports its stop, since its child has stopped too.
  siginfo_t state{};
  for (const auto start = host_clock::now(); since(start) < seconds(0.02); usleep(50)) {
    if (waitid(P_PID, static_cast<id_t>(id_), &state, WSTOPPED | WEXITED | WNOWAIT | WNOHANG) < 0 || state.si_pid != 0)
      return;
  }
}

void process::resume() const { ::kill(-id_, SIGCONT); }

bool process::wait_for_any(const std::vector<const process*>& children, seconds timeout) {
  std::vector<pollfd> watched{{children.at(0)->signals_.descriptor(), POLLIN, 0}};
  for (const auto* each : children) watched.push_back({each->socket_, POLLIN, 0});
  const auto milliseconds = static_cast<int>(std::ceil(std::max(timeout.count(), 0.0) * 1000));
  int ready = 0;
  while ((ready = poll(watched.data(), watched.size(), milliseconds)) < 0 && errno == EINTR) {
  }
  if (watched[0].revents != 0) throw interrupted();
  return checked(ready, "poll") > 0;
}

std::string process::receive(seconds timeout) {
  if (id_ < 0) throw process_lost(false, "the worker is gone");
  auto line = receive_line(socket_, received_, [&] {
    if (wait_for_any({this}, timeout)) return;
    kill();
    throw process_lost::silence(timeout);
  });
  if (line) return std::move(*line);
  throw process_lost(false, "the worker " + ending_of(kill()));
}

void send_line(int socket, std::string_view line) {
  const auto whole = std::string(line) + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const auto sent = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::optional<std::string> receive_line(int socket, std::string& received, const std::function<void()>& wait) {
  std::size_t end = 0;
  while ((end = received.find('\n')) == std::string::npos) {
    wait();
    std::array<char, 65536> piece;
    const auto count = read(socket, piece.data(), piece.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
    if (count > 0) received.append(piece.data(), static_cast<std::size_t>(count));
  }
  auto line = received.substr(0, end);
  received.erase(0, end + 1);
  return line;
}

}  // namespace clgauge
