#include "observer.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <chrono>

#include "dispatch.hpp"

namespace clgauge::interpose {
namespace {

const std::string* socket_name = nullptr;
bool captures = false;
command_ring* ring = nullptr;
bool observer_gone = false;

void open_ring() {
  const auto path = request({{"op", "ring"}}).at("path").get<std::string>();
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  void* memory = mmap(nullptr, sizeof(command_ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0);
  close(file);
  if (memory == MAP_FAILED) throw link_broken();
  ring = static_cast<command_ring*>(memory);
}

}  // namespace

bool meet_observer() {
  static const bool met = [] {
    const char* name = std::getenv(observer_variable);
    if (name == nullptr) return false;
    socket_name = new std::string(name);
    bool answered = false;
    quietly([&] {
      captures = request({{"op", "hello"}}).at("capture").get<bool>();
      answered = pthread_atfork(nullptr, nullptr, [] { ring = nullptr; }) == 0;
    });
    return answered;
  }();
  return met;
}

bool capturing() { return captures; }

message request(const message& said, std::span<const std::string> payloads) {
  const connection link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  link.connect_to(*socket_name);
  auto whole = said;
  whole["payloads"] = payloads.size();
  link.send_message(whole);
  for (const auto& each : payloads) link.send_bytes(each);
  return link.receive_message();
}

void report(const command_record& record) {
  if (observer_gone) return;
  try {
    if (ring == nullptr) open_ring();
    const auto at = ring->written.load(std::memory_order_relaxed);
    // The observer empties the rings before it answers.
    while (at - ring->read.load(std::memory_order_acquire) == command_ring::length) request({{"op", "hello"}});
    ring->records[at % command_ring::length] = record;
    ring->written.store(at + 1, std::memory_order_release);
  } catch (const std::exception&) {
    observer_gone = true;
  }
}

std::uint64_t host_time() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

}  // namespace clgauge::interpose
