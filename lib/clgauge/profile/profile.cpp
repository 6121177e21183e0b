#include "clgauge/profile/profile.hpp"

#include <algorithm>
#include <utility>

#include "clgauge/measure/clock_audit.hpp"

namespace clgauge {
namespace {

constexpr std::size_t most_samples = 512;

void add_sample(profiled_device& device, pid_t process, const command_record& launch) {
  if (device.samples.empty()) device.sampled_process = process;
  if (process != device.sampled_process || device.launches++ % device.sample_stride != 0) return;
  device.samples.push_back({.began = host_clock::time_point(std::chrono::nanoseconds(launch.enqueued)),
                            .host = stamps::between(launch.enqueued, launch.seen),
                            .device = stamps{launch.queued, launch.start, launch.end}});
  if (device.samples.size() < most_samples) return;
  for (std::size_t at = 1; at < most_samples / 2; ++at) device.samples[at] = device.samples[2 * at];
  device.samples.resize(most_samples / 2);
  device.sample_stride *= 2;
}

}  // namespace

void profiled_device::audit(const std::optional<device_traits>& probed) {
  std::ranges::sort(samples, {}, &sample::began);
  if (probed && !probed->clock_fault.empty()) clock_fault = probed->clock_fault;
  if (probed && transfer_clock_fault.empty()) transfer_clock_fault = probed->transfer_clock_fault;
  if (clock_fault.empty() && !samples.empty())
    clock_fault = duration_fault(samples, seconds(probed ? probed->tick : 0));
}

double profiled_device::rate_of(command_kind kind, const command_totals& totals) const {
  // Whether a mapping moves anything depends on its flags, on the buffer's, and on the driver.
  if (kind >= command_kind::map || totals.time == 0 || !is_timed(kind)) return 0;
  return static_cast<double>(totals.bytes) / static_cast<double>(totals.time) * 1e9;
}

std::vector<std::pair<command_class, command_totals>> profiled_device::ranking() const {
  std::vector<std::pair<command_class, command_totals>> all(commands.begin(), commands.end());
  std::ranges::stable_sort(all, std::greater(), [&](const auto& each) {
    return std::pair(is_timed(each.first.kind) ? each.second.time : 0, each.second.count);
  });
  return all;
}

std::uint32_t profile::add_queue(const device_info& device) {
  const auto known = std::ranges::find_if(devices, [&](const profiled_device& each) {
    return std::tie(each.info.name, each.info.platform, each.info.driver, each.info.device_index) ==
           std::tie(device.name, device.platform, device.driver, device.device_index);
  });
  queues.push_back(static_cast<std::size_t>(known - devices.begin()));
  if (known == devices.end()) devices.push_back({device});
  return static_cast<std::uint32_t>(queues.size() - 1);
}

std::uint32_t profile::add_kernel(const kernel& named) {
  const auto [entry, is_new] = kernel_numbers.emplace(named, kernels.size());
  if (is_new) kernels.push_back(named);
  return entry->second;
}

void profile::add_build(const build& done) {
  ++builds;
  build_time += stamps::between(done.began, done.ended);
  if (keeps_timeline && build_timeline.size() < longest_timeline) build_timeline.push_back(done);
}

void profile::add(pid_t process, const command_record& command) {
  if (command.queue >= queues.size() || command.kernel >= kernels.size() || command.kind > command_kind::unmap) return;
  auto& device = devices[queues[command.queue]];
  const bool launch = command.kind == command_kind::launch;
  command_class own{command.kind, command.kernel, command.global, command.local};
  if (device.commands.size() >= most_classes && !device.commands.contains(own)) own = {own.kind, own.kernel};
  auto& totals = device.commands[own];
  ++totals.count;
  if (!launch) totals.bytes += command.global[0];
  if (keeps_timeline && timeline.size() < longest_timeline) timeline.push_back(command);
  if (command.end < command.start || command.end == 0) {
    // A driver need not stamp a mapping for which it does nothing.
    if (command.kind < command_kind::map)
      (launch ? device.clock_fault : device.transfer_clock_fault) =
          command.end == 0 ? "the driver gives no timestamps" : "the timestamps are out of order";
    totals.shortest = 0;
    return;
  }
  const auto time = command.end - command.start;
  totals.time += time;
  totals.shortest = std::min(totals.shortest, time);
  totals.longest = std::max(totals.longest, time);
  device.busy.add(command.start, command.end);
  if (launch) add_sample(device, process, command);
}

std::string name_of(command_kind kind) {
  return std::array{"launch", "write", "read", "copy", "fill", "map", "unmap"}.at(std::to_underlying(kind));
}

}  // namespace clgauge
