#include "clgauge/results/model.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

/// The median of a figure over rounds or visits, if each of them has it.
template <typename Figure>
std::optional<double> median_of(const std::vector<measurement>& rounds, Figure figure) {
  std::vector<double> values;
  for (const auto& round : rounds) {
    const std::optional<double> value = std::invoke(figure, round);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return median(values);
}

std::optional<energy_report> merged_energy(const std::vector<measurement>& parts) {
  std::vector<energy_report> all;
  for (const auto& part : parts) {
    if (part.energy) all.push_back(*part.energy);
  }
  if (all.size() < 2) return all.empty() ? std::nullopt : std::optional(all[0]);
  auto merged = all[0];
  for (const auto figure : {&energy_report::watts, &energy_report::joules, &energy_report::time}) {
    std::vector<double> rounds(all.size());
    std::ranges::transform(all, rounds.begin(), [&](const energy_report& each) { return (each.*figure).value; });
    merged.*figure = {median(rounds), rounds_interval(rounds), rounds};
  }
  for (const auto& each : all) merged.throttled = std::max(merged.throttled, each.throttled);
  return merged;
}

/// Fewer than half of the parts do not move a median, nor a lower quartile.
std::string merged_throttling(const std::vector<measurement>& parts) {
  const auto free = std::ranges::count(parts, "", &measurement::throttled);
  return 2 * free > std::ssize(parts) ? "" : std::ranges::max_element(parts, {}, &measurement::throttled)->throttled;
}

/// The medians of the parts, whose own figures are its `rounds`.
measurement merge(const std::vector<measurement>& parts) {
  auto merged = parts.at(0);
  merged.iterations = merged.visits = 0;
  merged.rounds.clear();
  merged.samples.clear();
  for (const auto& part : parts) {
    merged.iterations += part.iterations;
    merged.visits += part.visits;
    merged.check.max_error = std::max(merged.check.max_error, part.check.max_error);
    // A clock that failed once is not believed for the other parts either.
    merged.event_timed = merged.event_timed && part.event_timed;
    if (merged.timer_reason.empty()) merged.timer_reason = part.timer_reason;
  }
  if (!merged.event_timed) merged.summary = statistic::median;
  for (const auto& part : parts) {
    merged.rounds.push_back(merged.event_timed ? part.real_time() : part.host_time);
    if (part.event_timed == merged.event_timed) merged.samples.append_range(part.samples);
  }
  merged.event_time = median_of(parts, &measurement::event_time);
  merged.queue_time = median_of(parts, &measurement::queue_time);
  merged.host_time = median_of(parts, &measurement::host_time).value_or(0);
  merged.cpu_time = median_of(parts, &measurement::cpu_time).value_or(0);
  merged.throttled = merged_throttling(parts);
  merged.energy = merged_energy(parts);
  merged.phases.clear();
  for (const auto& phase : parts[0].phases) {
    const auto time = median_of(parts, [&](const measurement& part) {
      return part.phases.contains(phase.first) ? std::optional(part.phases.at(phase.first)) : std::nullopt;
    });
    if (time) merged.phases[phase.first] = *time;
  }
  return merged;
}

}  // namespace

std::string name_of(status outcome) {
  constexpr std::array names{"unsupported", "wrong", "failed", "crashed", "timed_out", "interrupted"};
  return names.at(std::to_underlying(outcome));
}

double nanoseconds_in(std::string_view unit) {
  double nanoseconds = 1;
  for (const auto* known : {"ns", "us", "ms", "s"}) {
    if (unit == known) return nanoseconds;
    nanoseconds *= 1000;
  }
  throw input_error("the time unit '" + std::string(unit) + "' is none of ns, us, ms and s");
}

const measurement* run_result::find(std::string_view name) const {
  const auto found = std::ranges::find(rows, name, &measurement::name);
  return found == rows.end() ? nullptr : &*found;
}

measurement merge_visits(const std::vector<measurement>& visits) {
  auto round = merge(visits);
  const double share = share_of(round.summary);
  if (round.event_timed) round.event_time = quantile(round.rounds, share);
  if (visits.size() > 1) round.range = quantile_interval(round.rounds, share);
  round.visit_variance = quartile_variance(round.rounds);
  round.rounds = {round.real_time()};
  return round;
}

tuning_report tuning_report::of(std::size_t variants, const std::vector<trial>& trials) {
  std::map<std::string, trial> standing;
  for (const auto& each : trials) {
    auto& known = standing.try_emplace(to_string(each.tried), each).first->second;
    if (each.cost() < known.cost()) known = each;
  }
  tuning_report report{variants, standing.size()};
  for (auto& [name, each] : standing)
    (each.time > 0 ? report.ranking : (each.fault.empty() ? report.unsupported : report.rejected))
        .push_back(std::move(each));
  std::ranges::stable_sort(report.ranking, {}, &trial::cost);
  return report;
}

measurement merge_rounds(const std::vector<measurement>& rounds) {
  auto merged = merge(rounds);
  for (const auto& round : rounds) merged.round_cpu_times.push_back(round.cpu_time);
  double within = 0;
  for (const auto& round : rounds) within += round.visit_variance / static_cast<double>(rounds.size());
  if (rounds.size() > 1) merged.range = rounds_interval(merged.rounds, within, merged.visits);
  return merged;
}

measurement energy_row(const measurement& row, std::size_t suffix) {
  const auto& load = row.energy.value();
  const bool joules = suffix == 0;
  const auto& figure = joules ? load.joules : load.time;
  const double scale = joules ? 1e9 : 1;
  measurement made{.name = row.name + energy_suffixes.at(suffix),
                   .host_time = figure.value * scale,
                   .range = {figure.range.low * scale, figure.range.high * scale},
                   .in_joules = joules,
                   .chosen = row.chosen,
                   .throttled = load.throttled};
  for (const double each : figure.rounds) made.rounds.push_back(each * scale);
  return made;
}

void append_energy_rows(std::vector<measurement>& rows) {
  for (std::size_t at = 0, count = rows.size(); at < count; ++at) {
    for (std::size_t suffix = 0; suffix < energy_suffixes.size() && rows[at].energy; ++suffix)
      rows.push_back(energy_row(rows[at], suffix));
  }
}

void drop_impossible_bytes(measurement& row, const device_info& device) {
  // For each compute unit and cycle: twice what any first-level cache gives, and twice what any memory does.
  const double in_a_cycle = row.fits_cache ? 256 : (device.is_cpu() ? 64 : 40);
  const double cycles = device.clock_mhz >= 100 ? static_cast<double>(device.clock_mhz) * 1e6 : 5e9;
  if (row.per_second(row.bytes) <= in_a_cycle * cycles * static_cast<double>(device.compute_units)) return;
  row.bytes = 0;
  row.rate_reason =
      "the device cannot have moved all of the buffers in that time; set `bytes` to what the kernel reads and writes";
}

void place_on_roofline(run_result& run) {
  const auto* memory = run.find("peak/global_read");
  if (memory == nullptr) return;
  for (auto& row : run.rows) {
    const auto* arithmetic = run.find("peak/" + row.flop_type);
    // The row does not say which ceiling its integer operations have.
    if (arithmetic == nullptr || row.ops > 4 * row.bytes) continue;
    const double of_memory = row.per_second(row.bytes) / memory->per_second(memory->bytes);
    const double of_arithmetic = row.per_second(row.flops) / arithmetic->per_second(arithmetic->flops);
    if (of_arithmetic > of_memory) {
      row.limit = {"arithmetic", of_arithmetic};
    } else if (!row.fits_cache && row.bytes > 0) {
      row.limit = {"memory", of_memory};
    }
  }
}

}  // namespace clgauge
