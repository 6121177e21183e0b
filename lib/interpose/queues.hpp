// Keeps an event of each command until it is complete, and then reports its times.
#pragma once

#include <mutex>

#include "dispatch.hpp"
#include "observer.hpp"

namespace clgauge::interpose {

/// Held while a launch is captured, so that no other thread's command changes its memory.
std::recursive_mutex& capture_gate();

/// Waits for the gate. A capture then waits for it to end, by when its command is among those that are watched.
class gate_pass {
 public:
  gate_pass() {
    if (capturing()) count(1);
  }
  gate_pass(const gate_pass&) = delete;
  gate_pass& operator=(const gate_pass&) = delete;
  ~gate_pass() {
    if (capturing()) count(-1);
  }

 private:
  static void count(int change);
};

/// The observer's number for it.
std::uint32_t queue_number(cl_command_queue queue);

/// Takes over one reference to `event`.
void watch(cl_command_queue queue, cl_event event, const command_record& record);
/// Reports the commands that are complete.
void report_completed();
/// Waits for all commands so far and for these events. False if one of them waits for an event that the application has
/// yet to set.
bool wait_for_all(std::span<const cl_event> more);

/// Calls `enqueue` with the place for an event. `wanted` is the application's own, if it gave one.
template <typename Enqueue>
auto timed(cl_command_queue queue, command_record record, cl_event* wanted, Enqueue enqueue) {
  const gate_pass pass;
  cl_event event = nullptr;
  record.enqueued = host_time();
  const auto result = enqueue(&event);
  if (event == nullptr) return result;
  if (wanted != nullptr) driver(event).clRetainEvent(*wanted = event);
  quietly([&] { watch(queue, event, record); });
  return result;
}

}  // namespace clgauge::interpose
