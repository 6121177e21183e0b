#include "clgauge/measure/summarise.hpp"

#include "clgauge/measure/clock_audit.hpp"

namespace clgauge {
namespace {

/// The most that a launch and its wait should add to the work.
seconds overhead(const device_traits& traits) { return seconds(10 * traits.roundtrip + 300e-6); }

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

/// The first sample of a visit and its last come after a check, which leaves the caches unlike any launch does. They
/// count only where there are few others.
std::span<const sample> steady(std::span<const sample> samples) {
  return samples.size() < 4 ? samples : samples.subspan(1, samples.size() - 2);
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

/// Of a sequence: each kernel's launches, and what lies between them.
std::map<std::string, seconds> shares_of(const sample& taken) {
  auto shares = taken.event_phases;
  auto rest = taken.device.value_or(stamps{}).duration();
  for (const auto& share : shares) rest -= share.second;
  if (!shares.empty()) shares[between_launches] = std::max(rest, seconds(0));
  return shares;
}

}  // namespace

bool events_look_short(std::span<const sample> samples, const work& declared, const device_traits& traits) {
  const bool by_duration = declared.timed_by == work::timing::events || declared.timed_by == work::timing::submission;
  return by_duration && probed_fault(samples, traits).empty() && !events_cover_work(samples, 0.5, overhead(traits));
}

measurement summarise(sample_set taken, const work& declared, const device_traits& traits) {
  const auto series = [&](std::span<const sample> samples, auto figure) {
    std::vector<double> nanoseconds;
    for (const auto& each : samples) nanoseconds.push_back(seconds(figure(each)).count() * 1e9 / declared.units);
    return nanoseconds;
  };
  const auto delay = [](const sample& each) { return each.device.value_or(stamps{}).delay(); };
  const auto duration = [](const sample& each) { return each.device.value_or(stamps{}).duration(); };
  const seconds tick(traits.tick);

  measurement row;
  const auto idle = steady(taken.idle);
  auto times = series(idle, [](const sample& each) { return each.host; });
  row.host_time = median(times);
  auto fault = clock_fault(taken.idle, declared, traits);
  if (fault.empty()) fault = untraced_fault(taken.queued);
  row.event_timed = fault.empty() && declared.timed_by != work::timing::host;
  if (declared.timed_by != work::timing::host) row.timer_reason = fault;
  if (fault.empty()) {
    if (declared.timed_by == work::timing::events) row.summary = statistic::lower_quartile;
    const auto timed = queued_events_hold({idle, taken.queued}, tick, overhead(traits)) ? taken.queued : idle;
    const auto events = declared.timed_by == work::timing::queue_delay ? series(timed, delay) : series(timed, duration);
    row.event_time = quantile(events, share_of(row.summary));
    if (row.event_timed) times = events;
    for (const auto& share :
         declared.timed_by == work::timing::events ? shares_of(timed.front()) : std::map<std::string, seconds>{}) {
      row.phases[share.first] = quantile(
          series(timed, [&](const sample& each) { return shares_of(each)[share.first]; }), share_of(row.summary));
    }
    if (delay_fault(taken.idle, tick).empty()) row.queue_time = median(series(idle, delay));
  }
  row.iterations = times.size();
  row.visits = 1;
  row.range = quantile_interval(times, share_of(row.summary));
  row.rounds = {row.real_time()};
  row.samples = std::move(times);
  for (const auto& phase : phases_of(taken.idle.front(), fault.empty())) {
    if (declared.timed_by == work::timing::events) break;
    row.phases[phase.first] =
        median(series(idle, [&](const sample& each) { return phases_of(each, fault.empty())[phase.first]; }));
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
