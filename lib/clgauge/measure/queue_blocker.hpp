// Keeps the device from starting until the host has submitted all of the work. On an idle queue a driver stamps a
// launch's start before the launch is submitted, and a CPU's threads compete with the thread that submits.
#pragma once

#include <boost/compute/user_event.hpp>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <thread>

#include "clgauge/base/time.hpp"
#include "clgauge/device/session.hpp"

namespace clgauge {

class queue_blocker {
 public:
  /// `steps_per_second` is the pace of one work-item's chain of dependent operations.
  queue_blocker(session& device, double steps_per_second) : device_(device), steps_per_second_(steps_per_second) {}

  /// Runs `enqueue`, which adds about that many commands, while `queues` are blocked. False if the block ended first,
  /// because the host was held up or `enqueue` waited for the device. Each further `attempt` blocks for longer.
  bool enqueue_ahead(std::span<compute::command_queue> queues, std::size_t commands, int attempt,
                     const std::function<void()>& enqueue);

 private:
  bool behind_spin(std::span<compute::command_queue> queues, std::size_t commands, int attempt,
                   const std::function<void()>& enqueue);
  bool behind_user_event(std::span<compute::command_queue> queues, const std::function<void()>& enqueue);
  void watch(const std::stop_token& stop);

  session& device_;
  double steps_per_second_;

  compute::kernel spin_;
  compute::buffer spin_mark_;
  seconds submitting_{20e-6};  ///< what the host has lately needed for each command

  std::mutex guard_;
  std::optional<compute::user_event> gate_;
  host_clock::time_point closed_;
  std::jthread watchdog_;
};

}  // namespace clgauge
