#include "clgauge/platform/observer_port.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <cstring>
#include <system_error>

#include "clgauge/platform/files.hpp"
#include "clgauge/platform/process.hpp"

namespace clgauge {

observer_port::memory_file::memory_file(std::string_view contents)
    : descriptor_(checked(memfd_create("clgauge", MFD_CLOEXEC), "memfd_create")), size_(contents.size()) {
  checked(ftruncate(descriptor_, static_cast<off_t>(size_)), "ftruncate");
  bytes_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  checked(bytes_ == MAP_FAILED ? -1 : 0, "mmap");
  std::memcpy(bytes_, contents.data(), size_);
}

observer_port::memory_file::~memory_file() {
  munmap(bytes_, size_);
  close(descriptor_);
}

std::string observer_port::memory_file::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_); }

observer_port::observer_port()
    : name_(temporary_name()->filename()),
      socket_(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket")) {
  const socket_address address(name_);
  checked(bind(socket_, address.get(), sizeof address.value), "bind");
  checked(listen(socket_, SOMAXCONN), "listen");
}

std::unique_ptr<connection> observer_port::accept() const {
  const int accepted = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC);
  if (accepted < 0) return nullptr;
  // A process that is stopped in the middle of a request must not hold up the others for ever.
  const timeval patience{30, 0};
  setsockopt(accepted, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return std::make_unique<connection>(accepted);
}

std::string observer_port::share(std::string_view contents) { return shared_.emplace_back(contents).path(); }

std::string observer_port::add_ring(pid_t owner) {
  return rings_.emplace_back(owner, std::string(sizeof(command_ring), '\0')).second.path();
}

void observer_port::read_rings(const std::function<void(pid_t, const command_record&)>& take) {
  rings_.remove_if([&](const auto& each) {
    const bool ended = kill(each.first, 0) != 0;
    auto& ring = *static_cast<command_ring*>(each.second.bytes());
    // A stray write of the application's may have hit the count.
    const auto first = ring.read.load();
    const auto count = std::min<std::uint64_t>(ring.written.load() - first, command_ring::length);
    for (auto at = first; at != first + count; ++at) take(each.first, ring.records[at % command_ring::length]);
    ring.read = first + count;
    return ended;
  });
}

}  // namespace clgauge
