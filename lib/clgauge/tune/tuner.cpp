#include "clgauge/tune/tuner.hpp"

#include <spdlog/spdlog.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/workload/bound_kernel.hpp"

namespace clgauge {
namespace {

/// A launch of a ceiling lasts one to two of these: its start and end are a small part, and no watchdog notices it.
double ceiling_launch(const device_facts& device) { return device.gpu ? 2e-3 : 1e-3; }

constexpr seconds longest_search{120};
constexpr seconds longest_slow_search{2};

}  // namespace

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
  sampler taker(bench_, *made, loop_, subject.cold, trust_events_);
  taker.checked_sample();
  const auto behind = [&](double factor) { return std::ranges::min(taker.times()) > factor * best + 5e-6; };
  // The first sample may have waited for the compiler, or for the device's clock to rise.
  taker.collect({.budget = {}, .enough = 2, .patience = seconds(1)});
  if (!behind(1.03)) taker.collect({.precision = 0.005, .budget = seconds(0.7e-3), .enough = 3});
  // Whatever disturbs a sample makes it longer.
  return quantile(taker.times(), 0.2);
}

void tuner::note_plain(const row& subject, double time) { plain_times_[{subject.kernel.get(), subject.size}] = time; }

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

search_problem tuner::frame(const row& subject, const variant_space& space, bool exhaustive) const {
  const auto& file = *subject.kernel;
  const auto deadline = host_clock::now() + (bench_.facts.slow ? longest_slow_search : longest_search);
  search_problem problem{space.places};
  // After one size, the others start from its winner. If the file gives a start too, they build nothing new.
  const auto winner = winners_.find(subject.family);
  const auto again =
      winner == winners_.end() ? space.variants.end() : std::ranges::find(space.variants, winner->second);
  if (again != space.variants.end()) {
    problem.starts.push_back(static_cast<std::size_t>(again - space.variants.begin()));
  } else if (space.start) {
    problem.starts.push_back(*space.start);
  }
  problem.guided = space.start.has_value();
  problem.noise = bench_.facts.gpu ? 0.005 : 0.05;
  problem.jitter = bench_.facts.gpu ? 1.5e-6 : 0.1e-6;
  const bool build_nothing = problem.guided && again != space.variants.end();
  // The plain variant competes, so that the tuned row is never the slower one. A ceiling has no plain row.
  if (!file.peak || problem.starts.empty()) problem.starts.push_back(0);
  problem.skip = [=, this, &file, &space, guided = problem.guided](std::size_t point) {
    const bool unwanted = (point == 0 && file.peak && guided) || host_clock::now() > deadline;
    return unwanted ||
           (build_nothing && !bench_.device.is_built(file.source, build_options(file, space.variants[point])));
  };

  if (exhaustive) {
    problem.guided = false;
    problem.starts.resize(space.variants.size());
    std::iota(problem.starts.begin(), problem.starts.end(), 0);
  }
  return problem;
}

tuner::choice tuner::rank(const row& subject, std::size_t n, bool exhaustive) {
  const auto& file = *subject.kernel;
  const auto space = list_variants(file, bench_.facts, n);
  tuning_report report{space.variants.size()};
  std::exception_ptr first_failure;
  std::set<std::size_t> tried;
  double best = HUGE_VAL;

  auto problem = frame(subject, space, exhaustive);
  problem.time_of = [&](std::size_t point) -> std::optional<double> {
    auto candidate = space.variants[point];
    if (file.peak) candidate.size = n;
    tried.insert(point);
    const auto earlier = std::ranges::find(report.ranking, candidate, &tuning_report::trial::tried);
    try {
      const auto plain = point == 0 && (problem.guided || earlier == report.ranking.end())
                             ? plain_times_.find({&file, n})
                             : plain_times_.end();
      const double time = plain != plain_times_.end() ? plain->second : trial(subject, candidate, best);
      spdlog::debug("{}: {}: {}", subject.name(), to_string(candidate), format_time(seconds(time)));
      best = std::min(best, time);
      auto& entry = earlier != report.ranking.end()
                        ? *earlier
                        : report.ranking.emplace_back(tuning_report::trial{candidate, HUGE_VAL});
      entry.time = std::min(entry.time, time * 1e9);
      return time;
    } catch (const input_error&) {
      throw;
    } catch (const unsupported&) {
      if (!first_failure) first_failure = std::current_exception();
    } catch (const std::exception& error) {
      if (report.rejected.empty()) first_failure = std::current_exception();
      report.rejected.push_back({candidate, 0, error.what()});
      // It may have damaged the inputs that the next variant would get.
      bench_.cache.clear();
    }
    return std::nullopt;
  };

  const auto found = search(problem);
  if (!found) std::rethrow_exception(first_failure);
  report.tried = tried.size();
  std::ranges::stable_sort(report.ranking, {}, &tuning_report::trial::time);
  winners_[subject.family] = space.variants[*found];
  // The climb stays put for a small gain, but a tuned row is not to be even a little slower than the plain one.
  const auto place_of = [&](std::size_t point) {
    return std::ranges::find(report.ranking, space.variants[point], &tuning_report::trial::tried);
  };
  return {space.variants[!file.peak && place_of(0) < place_of(*found) ? 0 : *found], report};
}

tuner::choice tuner::choose(const row& subject, bool exhaustive, const std::optional<variant>& preferred) {
  if (!subject.kernel) return {};
  const auto& file = *subject.kernel;
  auto n = first_size(subject);
  if (preferred && subject.tuned) {
    auto wanted = *preferred;
    const auto grown = std::exchange(wanted.size, 0);
    const auto size = file.peak && file.peak->grow && grown > 0 && grown % n == 0 ? grown : n;
    const auto space = list_variants(file, bench_.facts, size);
    if (std::ranges::count(space.variants, wanted) > 0) {
      wanted.size = file.peak ? size : 0;
      return {wanted, tuning_report{space.variants.size()}};
    }
  }
  choice result{plain_variant(file, bench_.facts, n), std::nullopt};
  const bool grows = file.peak && file.peak->grow;
  if (grows) {
    const auto space = list_variants(file, bench_.facts, n);
    auto start = space.variants[space.start.value_or(0)];
    start.size = n;
    n = grow(subject, start);
  }
  if (subject.tuned) result = rank(subject, n, exhaustive);
  if (file.peak) result.chosen.size = n;
  if (grows && result.report && result.report->ranking.front().time < ceiling_launch(bench_.facts) / 2 * 1e9)
    result.chosen.size = grow(subject, result.chosen);
  return result;
}

std::vector<variant> tuner::variants_to_check(const row& subject, bool exhaustive) {
  if (!subject.kernel) return {{}};
  const auto n = first_size(subject);
  std::vector variants{plain_variant(*subject.kernel, bench_.facts, n)};
  if (subject.tuned) {
    variants.clear();
    const auto add_variants = [&](const device_facts& facts) {
      const auto space = list_variants(*subject.kernel, facts, n);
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
