#include "clgauge/measure/summarise.hpp"

#include "clgauge/measure/clock_audit.hpp"

namespace clgauge {
namespace {

std::string probed_fault(std::span<const sample> samples, const device_traits& traits) {
  return traits.clock_fault.empty() && samples.front().transfers ? traits.transfer_clock_fault : traits.clock_fault;
}

std::string clock_fault(std::span<const sample> samples, const work& declared, const device_traits& traits) {
  auto fault = probed_fault(samples, traits);
  if (!fault.empty()) return fault;
  if (declared.timed_by == work::timing::queue_delay) return delay_fault(samples, seconds(traits.tick));
  fault = duration_fault(samples, seconds(traits.tick));
  return fault.empty() && events_look_short(samples, declared, traits) ? coverage_fault(samples) : fault;
}

/// The time of each phase. What the host spent outside all of them is "other".
std::map<std::string, seconds> phases_of(const sample& taken, bool trust_events) {
  auto phases = taken.host_phases;
  if (phases.empty() && taken.event_phases.empty()) return {};
  if (trust_events) {
    for (const auto& [name, time] : taken.event_phases) phases[name] += time;
  }
  auto rest = taken.host;
  for (const auto& phase : phases) rest -= phase.second;
  phases["other"] = std::max(rest, seconds(0));
  return phases;
}

}  // namespace

bool events_look_short(std::span<const sample> samples, const work& declared, const device_traits& traits) {
  return declared.timed_by == work::timing::events && probed_fault(samples, traits).empty() &&
         !events_cover_work(samples, 0.5, seconds(10 * traits.roundtrip + 300e-6));
}

measurement summarise(std::span<const sample> samples, const work& declared, const device_traits& traits) {
  const auto series = [&](auto figure) {
    std::vector<double> nanoseconds;
    for (const auto& each : samples) nanoseconds.push_back(seconds(figure(each)).count() * 1e9 / declared.units);
    return nanoseconds;
  };
  const auto delay = [](const sample& each) { return each.device.value_or(stamps{}).delay(); };
  const auto duration = [](const sample& each) { return each.device.value_or(stamps{}).duration(); };

  measurement row;
  row.iterations = samples.size();
  auto times = series([](const sample& each) { return each.host; });
  row.host_time = median(times);
  const auto fault = clock_fault(samples, declared, traits);
  row.event_timed = fault.empty() && declared.timed_by != work::timing::host;
  if (declared.timed_by != work::timing::host) row.timer_reason = fault;
  if (fault.empty()) {
    const auto events = declared.timed_by == work::timing::queue_delay ? series(delay) : series(duration);
    row.event_time = median(events);
    if (row.event_timed) times = events;
    if (delay_fault(samples, seconds(traits.tick)).empty()) row.queue_time = median(series(delay));
  }
  row.range = median_interval(times);
  row.rounds = {row.real_time()};
  row.samples = std::move(times);
  for (const auto& phase : phases_of(samples.front(), fault.empty())) {
    row.phases[phase.first] =
        median(series([&](const sample& each) { return phases_of(each, fault.empty())[phase.first]; }));
  }

  row.bytes = declared.bytes / declared.units;
  row.flops = declared.flops / declared.units;
  row.ops = declared.ops / declared.units;
  row.inputs = declared.inputs;
  row.outputs = declared.outputs;
  row.per = declared.unit;
  row.label = declared.label;
  row.flop_type = declared.flop_type;
  row.chosen = declared.chosen;
  return row;
}

}  // namespace clgauge
