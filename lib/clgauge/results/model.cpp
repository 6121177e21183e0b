#include "clgauge/results/model.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace clgauge {
namespace {

/// The median of a figure over the rounds, if each of them has it.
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

}  // namespace

std::string name_of(status outcome) {
  constexpr std::array names{"unsupported", "wrong", "failed", "crashed", "timed_out", "interrupted"};
  return names.at(static_cast<std::size_t>(outcome));
}

const measurement* run_result::find(std::string_view name) const {
  const auto found = std::ranges::find(rows, name, &measurement::name);
  return found == rows.end() ? nullptr : &*found;
}

measurement merge_rounds(const std::vector<measurement>& rounds) {
  auto merged = rounds.at(0);
  merged.iterations = 0;
  merged.rounds.clear();
  merged.samples.clear();
  for (const auto& round : rounds) {
    merged.iterations += round.iterations;
    merged.check.max_error = std::max(merged.check.max_error, round.check.max_error);
    // A clock that failed once is not believed for the other rounds either.
    merged.event_timed = merged.event_timed && round.event_timed;
    if (merged.timer_reason.empty()) merged.timer_reason = round.timer_reason;
  }
  for (const auto& round : rounds) {
    merged.rounds.push_back(merged.event_timed ? round.real_time() : round.host_time);
    if (round.event_timed == merged.event_timed)
      merged.samples.insert(merged.samples.end(), round.samples.begin(), round.samples.end());
  }
  merged.event_time = median_of(rounds, &measurement::event_time);
  merged.queue_time = median_of(rounds, &measurement::queue_time);
  merged.host_time = median_of(rounds, &measurement::host_time).value_or(0);
  merged.cpu_time = median_of(rounds, &measurement::cpu_time).value_or(0);
  merged.phases.clear();
  for (const auto& phase : rounds[0].phases) {
    const auto time = median_of(rounds, [&](const measurement& round) {
      return round.phases.contains(phase.first) ? std::optional(round.phases.at(phase.first)) : std::nullopt;
    });
    if (time) merged.phases[phase.first] = *time;
  }
  if (rounds.size() > 1) merged.range = rounds_interval(merged.rounds);
  return merged;
}

void place_on_roofline(run_result& run) {
  const auto* memory = run.find("peak/global_read");
  if (memory == nullptr) return;
  for (auto& row : run.rows) {
    const auto* arithmetic = run.find("peak/" + row.flop_type);
    if (arithmetic == nullptr) continue;
    const double of_memory = row.per_second(row.bytes) / memory->per_second(memory->bytes);
    const double of_arithmetic = row.per_second(row.flops) / arithmetic->per_second(arithmetic->flops);
    if (of_arithmetic > of_memory) {
      row.limit = {"arithmetic", of_arithmetic};
    } else if (!row.fits_cache) {
      row.limit = {"memory", of_memory};
    }
  }
}

}  // namespace clgauge
