#include "clgauge/measure/telemetry.hpp"

#include <fmt/format.h>

#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

/// A question can take as long as a short visit, and a card's answers change no faster than this.
constexpr seconds asking_interval{0.05}, reading_interval{0.5};
/// A quota stops a job once in each of its periods, and a short visit may fall between two stops.
constexpr seconds quota_memory{0.25};

}  // namespace

std::unique_ptr<sensor> sensor_of(const device_info& device) {
  if (auto found = nvml_sensor(device.pci_address)) return found;
  if (auto found = hwmon_sensor(sysfs(), device.pci_address)) return found;
  return device.unified_memory ? rapl_sensor(sysfs()) : nullptr;
}

std::unique_ptr<sensor> energy_sensor_of(const device_info& device) {
  try {
    auto found = sensor_of(device);
    if (!found) {
      throw unsupported(device.unified_memory ? fmt::format("{} has no RAPL package, as in most virtual machines",
                                                            (sysfs() / "class/powercap").string())
                                              : "neither NVML nor hwmon knows the card");
    }
    found->joules();
    return found;
  } catch (const unsupported& reason) {
    throw input_error(fmt::format("the energy of {} cannot be measured: {}", device.name, reason.what()));
  }
}

telemetry::telemetry(const device_info& device)
    : on_host_(device.is_cpu()), sensor_(sensor_of(device)), quota_stops_(group_.quota_stops()) {
  report_.cpu_quota = group_.cpu_quota();
  if (!sensor_) return;
  report_.sensor = sensor_->name();
  report_.other_processes = sensor_->processes();
  report_.memory_limit = sensor_->memory_limit();
}

void telemetry::review(measurement& row) {
  const auto now = host_clock::now();
  if (sensor_ && now - asked_ > asking_interval) {
    cause_ = sensor_->throttling();
    asked_ = now;
  }
  if (sensor_ && now - read_ > reading_interval) {
    for (const auto& [key, value] : sensor_->read()) {
      auto& range = report_.ranges.try_emplace(key, interval{value, value}).first->second;
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
    read_ = now;
  }
  if (const auto stops = report_.cpu_quota ? group_.quota_stops() : 0; std::exchange(quota_stops_, stops) < stops)
    stopped_ = now;
  // After a sustained load, the card's state is that load's, and not the samples'.
  if (!row.energy) row.throttled = cause_;
  if (report_.cpu_quota && now - stopped_ < quota_memory && (on_host_ || !row.event_timed))
    row.throttled = fmt::format("a CPU quota of {:g} cores", *report_.cpu_quota);
}

}  // namespace clgauge
