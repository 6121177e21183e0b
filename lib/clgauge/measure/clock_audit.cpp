#include "clgauge/measure/clock_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "clgauge/analysis/intervals.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// Two honest clocks differ by much less.
constexpr double drift = 0.01;
/// Some drivers map the device's clock onto the host's anew for each command.
constexpr seconds jitter{100e-6};
/// A median of fewer ticks than this says more about the clock than about the work.
constexpr double fewest_ticks = 8;
/// The most that lies between a command and the markers on either side of it, in the least disturbed sample.
constexpr seconds marker_gaps{15e-6};

stamps stamps_of(const sample& taken) { return taken.device.value_or(stamps{}); }

std::string interval_fault(std::span<const sample> samples, seconds tick, seconds (stamps::*measure)() const) {
  std::vector<double> lengths;
  for (const auto& each : samples) {
    if (!each.device || (each.device->start == 0 && each.device->end == 0)) return "the driver gives no timestamps";
    const auto length = (*each.device.*measure)();
    if (length < seconds(0)) return "the timestamps are out of order";
    if (length > each.host * (1 + drift) + tick + seconds(1e-6)) {
      return fmt::format("the timestamps run fast: {} by events within {} on the host", format_time(length),
                         format_time(each.host));
    }
    lengths.push_back(length.count());
  }
  const seconds typical(median(lengths));
  if (typical >= fewest_ticks * std::max(tick, seconds(1e-9))) return {};
  if (tick > seconds(1e-9)) return fmt::format("the timestamps are too coarse: they step by {}", format_time(tick));
  return constant_fault(typical);
}

}  // namespace

seconds clock_tick(std::span<const sample> samples) {
  std::vector<std::uint64_t> readings;
  bool stood_still = false;
  for (const auto& each : samples) {
    const auto read = stamps_of(each);
    readings.insert(readings.end(), {read.start, read.end});
    stood_still = stood_still || read.start == read.end;
  }
  std::ranges::sort(readings);
  std::uint64_t divisor = 0;
  std::uint64_t smallest = UINT64_MAX;
  for (std::size_t at = 1; at < readings.size(); ++at) {
    const auto step = readings[at] - readings[at - 1];
    divisor = std::gcd(divisor, step);
    if (step > 0) smallest = std::min(smallest, step);
  }
  // Ticks need not be whole nanoseconds; a clock that stood still through a launch shows its tick as its least step.
  return seconds(static_cast<double>(stood_still && divisor > 0 ? smallest : divisor) * 1e-9);
}

std::string duration_fault(std::span<const sample> samples, seconds tick) {
  if (auto fault = interval_fault(samples, tick, &stamps::duration); !fault.empty()) return fault;
  // Each command ran between two readings of the host's clock. One offset between the clocks must fit all of them.
  const auto& first = samples.front();
  auto earliest = -seconds::max();
  auto latest = seconds::max();
  for (const auto& each : samples) {
    const auto offset =
        seconds(each.began - first.began) - stamps::between(stamps_of(first).start, stamps_of(each).start);
    earliest = std::max(earliest, offset);
    latest = std::min(latest, offset + each.host - stamps_of(each).duration());
  }
  const seconds on_host = samples.back().began - first.began + samples.back().host;
  if (earliest - latest <= drift * on_host + 2 * tick + jitter) return {};
  const auto on_device = stamps::between(stamps_of(first).start, stamps_of(samples.back()).end);
  if (on_device < seconds(0)) return "the timestamps are out of order";
  return fmt::format("the timestamps do not keep pace with the host's clock: {} passed in {}", format_time(on_device),
                     format_time(on_host));
}

std::string delay_fault(std::span<const sample> samples, seconds tick) {
  return interval_fault(samples, tick, &stamps::delay);
}

bool events_cover_work(std::span<const sample> samples, double share, seconds overhead) {
  return std::ranges::any_of(
      samples, [&](const sample& each) { return stamps_of(each).duration() >= share * (each.host - overhead); });
}

bool queued_events_hold(sample_set samples, seconds tick, seconds overhead) {
  if (samples.queued.empty() || !duration_fault(samples.queued, tick).empty()) return false;
  const auto overlap = [&](const sample& first, const sample& next) {
    return first.began == next.began && stamps::between(stamps_of(first).end, stamps_of(next).start) < -tick;
  };
  std::vector<double> lengths, on_host, waits;
  for (const auto& each : samples.queued) lengths.push_back(stamps_of(each).duration().count());
  for (const auto& each : samples.idle) {
    on_host.push_back(each.host.count());
    waits.push_back((each.host - each.submitting - overhead).count());
  }
  return std::ranges::adjacent_find(samples.queued, overlap) == samples.queued.end() &&
         std::ranges::max(lengths) >= std::ranges::min(waits) / 2 && quantile(lengths, 0.25) <= median(on_host);
}

std::string untraced_fault(std::span<const sample> samples) {
  if (samples.empty()) return {};
  const auto& best = *std::ranges::min_element(samples, {}, &sample::untraced);
  if (best.untraced <= marker_gaps + stamps_of(best).duration() / 4) return {};
  return fmt::format("the events miss part of the work: {} by events, and {} more between markers around them",
                     format_time(stamps_of(best).duration()), format_time(best.untraced));
}

std::string constant_fault(seconds length) {
  return fmt::format("the timestamps are constant: events last {}", format_time(length));
}

std::string coverage_fault(std::span<const sample> samples) {
  const auto& best = *std::ranges::min_element(samples, {}, &sample::host);
  return fmt::format("the events miss part of the work: {} by events, {} on the host",
                     format_time(stamps_of(best).duration()), format_time(best.host));
}

}  // namespace clgauge
