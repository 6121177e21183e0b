#include "clgauge/tune/tuner.hpp"

#include <spdlog/spdlog.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/workload/bound_launches.hpp"
#include "clgauge/workload/preparation.hpp"

namespace clgauge {
namespace {

/// A launch of a ceiling lasts one to two of these: its start and end are a small part, and no watchdog notices it.
double ceiling_launch(const device_facts& device) { return device.gpu ? 2e-3 : 1e-3; }

constexpr seconds longest_search{120};
constexpr seconds longest_slow_search{2};
/// No disturbance makes a variant look this many times as fast as another, so such a gain needs no race.
constexpr double beyond_doubt = 3;

/// The variant of the last run stays unless another is clearly faster. Without one, the simplest choice does.
std::size_t settle(const search_problem& problem, const variant_space& space, std::optional<std::size_t> incumbent,
                   bool ceiling, std::size_t found, const std::function<double(std::size_t)>& time) {
  const auto start = space.start.value_or(0);
  auto chosen = incumbent.value_or(ceiling ? start : 0);
  for (const auto challenger : {problem.guided && !incumbent ? start : chosen, found}) {
    if (!problem.clearly_faster(time(challenger), time(chosen))) continue;
    if (time(challenger) * beyond_doubt < time(chosen) || wins_race(problem, challenger, chosen, incumbent ? 3 : 2))
      chosen = challenger;
  }
  return chosen;
}

}  // namespace

const kernel_file& tuner::file_of(const row& subject) const { return *prepared(bench_, subject.kernel, subject.size); }

std::size_t tuner::first_size(const row& subject) const {
  const auto& peak = subject.kernel->peak;
  if (!peak) return subject.size;
  require_features(bench_.device.info(), *subject.kernel);
  if (peak->size.names().contains("beyond_cache")) require_beyond_cache(bench_.facts);
  return evaluate_count(peak->size, bench_.facts.numbers());
}

double tuner::trial(const row& subject, const variant& candidate, double best) {
  announce_(to_string(candidate));
  const auto made = subject.make(bench_, candidate);
  sampler taker(tools_, *made, subject.cold);
  taker.checked_sample();
  // The first sample may have waited for the compiler, or for the device's clock to rise.
  taker.take(1);
  if (std::ranges::min(taker.times()) < 1.03 * best + 20e-6) {
    taker.collect({.enough = 3});
    taker.collect({.enough = 8, .patience = seconds(0.7e-3)});
  }
  return quantile(taker.times(), share_of(statistic::lower_quartile));
}

void tuner::note_plain(const row& subject, double time) {
  if (subject.kernel) plain_times_[{&file_of(subject), subject.size}] = time;
}

std::size_t tuner::grow(const row& subject, variant candidate) {
  for (;;) {
    double time = 0;
    try {
      time = trial(subject, candidate, 0);
    } catch (const unsupported&) {
      return std::max(candidate.size / 2, first_size(subject));
    }
    if (time >= ceiling_launch(bench_.facts) || candidate.size >= gibi) return candidate.size;
    candidate.size *=
        std::bit_floor(static_cast<std::size_t>(std::clamp(ceiling_launch(bench_.facts) / time, 2.0, 64.0)));
  }
}

search_problem tuner::frame(const row& subject, const variant_space& space, const row_request& request) const {
  const bool ceiling = subject.kernel->peak.has_value();
  search_problem problem{space.places};
  problem.guided = space.start && !request.exhaustive;
  problem.noise = bench_.facts.gpu ? 0.005 : 0.05;
  problem.jitter = bench_.facts.gpu ? 0.2e-6 : 0.05e-6;
  const auto incumbent = space.find(request.incumbent);
  if (incumbent) problem.challenger = request.challenger;
  const auto last_winner = winners_.contains(subject.family) ? space.find(winners_.at(subject.family)) : std::nullopt;
  for (const auto start : {incumbent, space.start, problem.guided && problem.challenger ? std::nullopt : last_winner}) {
    if (start) problem.starts.push_back(*start);
  }
  // The plain variant competes, so that the tuned row is not the slower one. A ceiling has no plain row.
  if (!ceiling || problem.starts.empty()) problem.starts.push_back(0);
  const auto deadline = host_clock::now() + (bench_.facts.slow ? longest_slow_search : longest_search);
  problem.skip = [=, without_plain = ceiling && space.start](std::size_t point) {
    return (point == 0 && without_plain) || host_clock::now() > deadline;
  };
  if (const auto rival = space.find(request.rival)) {
    problem.starts = {incumbent.value_or(*rival), *rival};
    problem.guided = true;
    problem.skip = [starts = problem.starts](std::size_t point) { return std::ranges::count(starts, point) == 0; };
  } else if (request.exhaustive) {
    problem.starts.resize(space.variants.size());
    std::iota(problem.starts.begin(), problem.starts.end(), 0);
  }
  return problem;
}

tuner::choice tuner::rank(const row& subject, std::size_t n, const row_request& request) {
  const auto& file = file_of(subject);
  const auto space = list_variants(file, bench_.facts, n);
  tuning_report report{space.variants.size()};
  std::exception_ptr first_failure;
  std::map<std::size_t, double> times;  // infinite for a variant that does not work
  double best = HUGE_VAL;

  const auto sized = [&](std::size_t point) {
    auto candidate = space.variants[point];
    if (file.peak) candidate.size = n;
    return candidate;
  };
  auto problem = frame(subject, space, request);
  problem.time_of = [&](std::size_t point) -> std::optional<double> {
    const auto plain = point == 0 && !times.contains(0) ? plain_times_.find({&file, n}) : plain_times_.end();
    auto& known = times.try_emplace(point, HUGE_VAL).first->second;
    try {
      const double time = plain != plain_times_.end() ? plain->second : trial(subject, sized(point), best);
      spdlog::debug("{}: {}: {}", subject.name(), to_string(sized(point)), format_time(seconds(time)));
      best = std::min(best, time);
      known = std::min(known, time);
      return time;
    } catch (const input_error&) {
      throw;
    } catch (const unsupported&) {
      if (!first_failure) first_failure = std::current_exception();
    } catch (const std::exception& error) {
      if (report.rejected.empty()) first_failure = std::current_exception();
      report.rejected.push_back({sized(point), 0, error.what()});
      // It may have damaged the inputs that the next variant would get.
      bench_.cache.clear();
    }
    known = HUGE_VAL;
    return std::nullopt;
  };

  const auto found = search(problem);
  if (!found) std::rethrow_exception(first_failure);
  // The trials of a race are not cut short.
  best = HUGE_VAL;
  const auto time = [&](std::size_t point) { return times.contains(point) ? times.at(point) : HUGE_VAL; };
  const auto chosen = settle(problem, space, space.find(request.incumbent), file.peak.has_value(), *found, time);
  if (std::isinf(time(chosen))) std::rethrow_exception(first_failure);

  report.tried = times.size();
  for (const auto& [point, least] : times) {
    if (std::isfinite(least)) report.ranking.push_back({sized(point), least * 1e9});
  }
  std::ranges::stable_sort(report.ranking, {}, &tuning_report::trial::time);
  winners_[subject.family] = space.variants[chosen];
  return {space.variants[chosen], report};
}

tuner::choice tuner::choose(const row& subject, const row_request& request) {
  if (!subject.kernel) return {};
  const auto& file = file_of(subject);
  auto n = first_size(subject);
  const bool grows = file.peak && file.peak->grow;
  const auto size_of = [&](const std::optional<variant>& earlier) {
    return grows && earlier && earlier->size > 0 && earlier->size % n == 0 ? earlier->size : n;
  };
  if (request.preferred && subject.tuned) {
    const auto size = size_of(request.preferred);
    const auto space = list_variants(file, bench_.facts, size);
    if (const auto point = space.find(request.preferred)) {
      auto wanted = space.variants[*point];
      wanted.size = file.peak ? size : 0;
      return {wanted, tuning_report{space.variants.size()}};
    }
  }
  choice result{plain_variant(file, bench_.facts, n), std::nullopt};
  if (grows && size_of(request.incumbent) > n) {
    n = size_of(request.incumbent);
  } else if (grows) {
    const auto space = list_variants(file, bench_.facts, n);
    auto start = space.variants[space.start.value_or(0)];
    start.size = n;
    n = grow(subject, start);
  }
  if (subject.tuned) result = rank(subject, n, request);
  if (file.peak) result.chosen.size = n;
  if (grows && result.report && result.report->ranking.front().time < ceiling_launch(bench_.facts) / 2 * 1e9)
    result.chosen.size = grow(subject, result.chosen);
  return result;
}

std::vector<variant> tuner::variants_to_check(const row& subject, bool exhaustive) {
  if (!subject.kernel) return {{}};
  const auto n = first_size(subject);
  std::vector variants{plain_variant(file_of(subject), bench_.facts, n)};
  if (subject.tuned) {
    variants.clear();
    const auto add_variants = [&](const device_facts& facts) {
      const auto space = list_variants(file_of(subject), facts, n);
      std::vector<std::size_t> all(space.variants.size());
      std::iota(all.begin(), all.end(), 0);
      for (const auto point : exhaustive ? all : covering_points(space.places)) {
        if (std::ranges::count(variants, space.variants[point]) == 0) variants.push_back(space.variants[point]);
      }
    };
    add_variants(bench_.facts);
    // A sanitizer stands in for every kind of device.
    if (!bench_.device.guard_zones()) {
      auto other_kind = bench_.facts;
      other_kind.gpu = !other_kind.gpu;
      add_variants(other_kind);
    }
  }
  for (auto& each : variants) each.size = subject.kernel->peak ? n : 0;
  return variants;
}

}  // namespace clgauge
