#include "clgauge/measure/queue_blocker.hpp"

#include <cmath>
#include <condition_variable>

#include "clgauge/device/buffer.hpp"
#include "clgauge/workload/dispatch.hpp"

namespace clgauge {
namespace {

/// No block lasts much longer, so work that waits for the device while it enqueues cannot deadlock.
constexpr seconds longest_block{0.05};
constexpr seconds shortest_spin{40e-6};

void block(compute::command_queue& queue, const compute::event& until) {
  require_success(clEnqueueBarrierWithWaitList(queue, 1, &until.get(), nullptr));
}

}  // namespace

// NVIDIA's driver keeps commands on the host while they wait for a user event, so a card is kept busy instead. On a CPU
// a spinning kernel would take the core that the host needs.
bool queue_blocker::enqueue_ahead(std::span<compute::command_queue> queues, std::size_t commands, int attempt,
                                  const std::function<void()>& enqueue) {
  return device_.info().is_cpu() ? behind_user_event(queues, enqueue) : behind_spin(queues, commands, attempt, enqueue);
}

bool queue_blocker::behind_spin(std::span<compute::command_queue> queues, std::size_t commands, int attempt,
                                const std::function<void()>& enqueue) {
  if (spin_.get() == nullptr) spin_mark_ = compute::buffer(device_.context(), sizeof(cl_uint));
  const auto count = static_cast<double>(commands + queues.size());
  const auto length = std::min((shortest_spin + 1.5 * count * submitting_) * std::pow(4, attempt), longest_block);
  set_spin(spin_, device_, static_cast<std::uint32_t>(length.count() * steps_per_second_));
  spin_.set_arg(0, spin_mark_);
  spin_.set_arg(1, cl_uint{0});

  const auto start = host_clock::now();
  const auto spinning = queues.front().enqueue_1d_range_kernel(spin_, 0, 1, 1);
  for (auto& queue : queues.subspan(1)) block(queue, spinning);
  enqueue();
  for (auto& queue : queues) queue.flush();
  if (spinning.status() <= CL_COMPLETE) return false;
  submitting_ += (since(start) / count - submitting_) / 4;
  return true;
}

bool queue_blocker::behind_user_event(std::span<compute::command_queue> queues, const std::function<void()>& enqueue) {
  if (!watchdog_.joinable()) watchdog_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  const compute::user_event gate(device_.context());
  {
    const std::scoped_lock lock(guard_);
    gate_ = gate;
    closed_ = host_clock::now();
  }
  const auto open = [this] {
    const std::scoped_lock lock(guard_);
    const auto closed = std::exchange(gate_, std::nullopt);
    if (closed) clSetUserEventStatus(*closed, CL_COMPLETE);
    return closed.has_value();
  };
  try {
    for (auto& queue : queues) block(queue, gate);
    enqueue();
  } catch (...) {
    open();
    throw;
  }
  return open();
}

void queue_blocker::watch(const std::stop_token& stop) {
  std::condition_variable_any stopping;
  std::unique_lock lock(guard_);
  while (!stopping.wait_for(lock, stop, longest_block, [&] { return stop.stop_requested(); })) {
    if (!gate_ || since(closed_) < longest_block) continue;
    clSetUserEventStatus(*gate_, CL_COMPLETE);
    gate_.reset();
  }
}

}  // namespace clgauge
