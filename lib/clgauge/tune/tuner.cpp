#include "clgauge/tune/tuner.hpp"

#include <spdlog/spdlog.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/platform/host.hpp"
#include "clgauge/tune/trial_log.hpp"
#include "clgauge/workload/bound_launches.hpp"
#include "clgauge/workload/preparation.hpp"

namespace clgauge {
namespace {

/// A launch of a ceiling lasts one to two of these: its start and end are a small part, and no watchdog notices it.
double ceiling_launch(const device_facts& device) { return device.gpu ? 2e-3 : 1e-3; }

/// Where there is a watchdog, a ceiling of the memory grows from this share of its size, for as long as the first
/// variant takes under that many seconds. It need not if even a pattern so many times as slow as the probe's would.
constexpr std::size_t first_share = 64;
constexpr double longest_ceiling = 0.06;
constexpr double slowest_pattern = 16;

constexpr seconds longest_search{120};
constexpr seconds longest_slow_search{2};
/// In a larger space, `check` chooses among this many variants, drawn at random.
constexpr std::size_t most_covered = 20'000;

/// The variant of the last run stays unless another is clearly faster. Without one, the simplest choice does.
std::size_t settle(const search_problem& problem, const variant_space& space, std::optional<std::size_t> incumbent,
                   bool ceiling, std::size_t found, const std::function<double(std::size_t)>& time) {
  const auto start = space.start().value_or(0);
  auto chosen = incumbent.value_or(ceiling ? start : 0);
  for (const auto challenger : {problem.guided && !incumbent ? start : chosen, found}) {
    if (displaces(problem, {challenger, time(challenger)}, {chosen, time(chosen)}, incumbent.has_value()))
      chosen = challenger;
  }
  return chosen;
}

std::vector<std::size_t> points_to_check(const variant_space& space, bool exhaustive) {
  std::vector<std::size_t> points(space.size());
  std::ranges::iota(points, 0);
  if (!exhaustive && points.size() > most_covered) {
    std::shuffle(points.begin() + 1, points.end(), std::mt19937(1));
    points.resize(most_covered);
  }
  std::erase_if(points, [&](std::size_t point) { return !space.fits(point); });
  if (exhaustive) return points;
  std::vector<coordinates> places(points.size());
  std::ranges::transform(points, places.begin(), [&](std::size_t point) { return space.places()[point]; });
  auto covering = covering_points(places);
  for (auto& each : covering) each = points[each];
  return covering;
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

tuning_report::trial tuner::trial(const row& subject, const variant& candidate, double best, bool energy) {
  announce_(to_string(candidate));
  const auto made = ahead_.make(subject, candidate);
  sampler taker(tools_, *made, subject.cold);
  ahead_.disturbs_device() ? taker.check() : taker.checked_sample();
  const auto within = [&](double factor) { return std::ranges::min(taker.times()) < factor * best + 20e-6; };
  tuning_report::trial result{candidate};
  ahead_.undisturbed([&] {
    // The first launch may have waited for the compiler, or for the device's clock to rise.
    taker.take(1);
    if (taker.times().size() < 2 && within(beyond_doubt)) taker.take(1);
    // The check and the compilers have emptied a CPU's caches, which slows the best variants most.
    while (bench_.device.info().is_cpu() && still_warming(taker.times())) taker.take(1);
    if (const auto load = energy ? taker.sustain_load() : std::nullopt)
      result.joules = load->joules.value * load->parts;
    if (!within(1.03)) return;
    taker.collect({.enough = 3});
    taker.collect({.enough = 8, .patience = seconds(0.7e-3)});
  });
  ahead_.note(taker.first_unit_excess(), taker.declared().footprint);
  result.time = std::max(quantile(taker.times(), share_of(statistic::lower_quartile)) * 1e9, 1.0);
  return result;
}

void tuner::note_plain(const row& subject, double time) {
  if (subject.kernel) plain_times_[{&file_of(subject), subject.size}] = time;
}

std::size_t tuner::grow(const row& subject, variant candidate) {
  for (;;) {
    double time = 0;
    try {
      time = trial(subject, candidate, 0).time * 1e-9;
    } catch (const unsupported&) {
      return std::max(candidate.size / 2, first_size(subject));
    }
    if (time >= ceiling_launch(bench_.facts) || candidate.size >= gibi) return candidate.size;
    candidate.size *=
        std::bit_floor(static_cast<std::size_t>(std::clamp(ceiling_launch(bench_.facts) / time, 2.0, 64.0)));
  }
}

variant tuner::start_of(const row& subject, std::size_t n) {
  const variant_space space(file_of(subject), bench_.facts, n);
  auto start = space.at(space.start().value_or(0));
  start.size = n;
  return start;
}

std::size_t tuner::safe_size(const row& subject, std::size_t wanted) {
  const double worst_case =
      slowest_pattern * static_cast<double>(bench_.facts.beyond_cache) / tools_.traits.memory_rate;
  if (!bench_.device.info().watchdog || bench_.facts.slow || worst_case < longest_ceiling ||
      subject.kernel->peak.value().cold)
    return wanted;
  auto n = wanted % first_share == 0 ? wanted / first_share : wanted;
  for (; n < wanted; n *= 2) {
    try {
      if (2 * trial(subject, start_of(subject, n), 0).time * 1e-9 > longest_ceiling) break;
    } catch (const input_error& misfit) {
      spdlog::debug("{}", misfit.what());
    }
  }
  if (n < wanted && bench_.facts.beyond_cache / (wanted / n) < 4 * tools_.cache_bytes)
    throw unsupported("a launch over a buffer well beyond the caches would come near the driver's watchdog");
  return n;
}

search_problem tuner::frame(const row& subject, const variant_space& space, const row_request& request) const {
  const bool ceiling = subject.kernel->peak.has_value();
  search_problem problem{space.places()};
  problem.guided = space.start() && !request.exhaustive;
  problem.lookahead = 2 * usable_cores();
  problem.open_ended = request.tune_budget.has_value();
  problem.noise = bench_.facts.gpu ? 0.005 : 0.05;
  problem.jitter = bench_.facts.gpu ? 0.2e-6 : 0.05e-6;
  if (request.tune_energy) problem.noise = std::max(problem.noise, 0.02);
  const auto incumbent = space.find(request.incumbent);
  if (incumbent) problem.challenger = request.challenger;
  const auto last_winner = winners_.contains(subject.family) ? space.find(winners_.at(subject.family)) : std::nullopt;
  for (const auto start :
       {incumbent, space.start(), problem.guided && problem.challenger ? std::nullopt : last_winner}) {
    if (start) problem.starts.push_back(*start);
  }
  // The plain variant competes, so that the tuned row is not the slower one. A ceiling has no plain row.
  if (!ceiling || problem.starts.empty()) problem.starts.push_back(0);
  problem.skip = [&space, without_plain = ceiling && space.start()](std::size_t point) {
    return (point == 0 && without_plain) || !space.fits(point);
  };
  if (const auto rival = space.find(request.rival)) {
    problem.starts = {incumbent.value_or(*rival), *rival};
    problem.guided = true;
    problem.skip = [starts = problem.starts](std::size_t point) { return !std::ranges::contains(starts, point); };
  } else if (request.exhaustive) {
    problem.starts.resize(space.size());
    std::ranges::iota(problem.starts, 0);
  }
  return problem;
}

tuning_report::trial tuner::attempt(const row& subject, const variant& candidate, double best, bool energy,
                                    std::exception_ptr& failure) {
  try {
    auto made = trial(subject, candidate, best, energy);
    spdlog::debug("{}: {}: {}", subject.name(), to_string(candidate), format_nanoseconds(made.time));
    return made;
  } catch (const input_error&) {
    throw;
  } catch (const unsupported&) {
    failure = std::current_exception();
    return {candidate};
  } catch (const std::exception& error) {
    failure = std::current_exception();
    // It may have damaged the inputs that the next variant would get.
    bench_.cache.clear();
    return {candidate, 0, error.what()};
  }
}

seconds tuner::budget_of(const row_request& request) const {
  if (request.tune_budget) return seconds(*request.tune_budget);
  if (request.exhaustive || request.rival) return seconds(HUGE_VAL);
  return bench_.facts.slow ? longest_slow_search : longest_search;
}

tuner::choice tuner::rank(const row& subject, std::size_t n, const row_request& request) {
  const auto began = host_clock::now();
  const auto& file = file_of(subject);
  const variant_space space(file, bench_.facts, n);
  const auto sized = [&](std::size_t point) {
    auto candidate = space.at(point);
    if (file.peak) candidate.size = n;
    return candidate;
  };
  trial_log log;
  for (auto each : request.trials) {
    if (!request.tune_energy) each.joules = 0;
    if (request.tune_energy && each.time > 0 && each.joules == 0) continue;
    if (const auto point = space.find(each.tried); point && sized(*point) == each.tried) log.adopt(*point, each);
  }
  auto problem = frame(subject, space, request);
  // What is known already costs nothing, and must count however soon the search ends.
  const auto adopted = log.points();
  problem.starts.insert(problem.starts.begin() + (problem.guided || adopted.empty() ? 1 : 0), adopted.begin(),
                        adopted.end());
  const auto plain = plain_times_.find({&file, n});
  if (plain != plain_times_.end() && space.fits(0) && !request.tune_energy)
    log.adopt(0, {sized(0), plain->second * 1e9});

  bool cut_short = false;
  problem.expect = [&](std::size_t point, std::size_t to_come) {
    if (!log.has(point) && space.fits(point)) ahead_.expect(subject, sized(point), to_come);
  };
  problem.out_of_time = [&] {
    return cut_short = !log.has_unused() && since(began).count() + request.tune_spent > budget_of(request).count();
  };
  problem.time_of = [&](std::size_t point) -> std::optional<double> {
    if (!space.fits(point)) return std::nullopt;
    if (log.answers(point)) return log.time_if_any(point);
    tell({space.size(), {sized(point)}});
    std::exception_ptr failure;
    // A variant's later trials are for races. No compiler disturbs them, and they are not cut short.
    if (log.has(point)) ahead_.cancel();
    const auto made =
        attempt(subject, sized(point), log.has(point) ? HUGE_VAL : log.best(), request.tune_energy, failure);
    tell({space.size(), made, true});
    log.add(point, made, failure);
    return made.time > 0 ? std::optional(made.cost()) : std::nullopt;
  };

  const auto found = search(problem);
  ahead_.cancel();
  if (!found) log.fail();
  const auto time = [&](std::size_t point) { return log.time_if_any(point).value_or(HUGE_VAL); };
  const auto chosen = settle(problem, space, space.find(request.incumbent), file.peak.has_value(), *found, time);
  if (std::isinf(time(chosen))) log.fail();

  auto report = tuning_report::of(space.size(), log.trials());
  report.cut_short = cut_short;
  winners_[subject.family] = space.at(chosen);
  return {space.at(chosen), report};
}

tuner::choice tuner::choose(const row& subject, const row_request& request) {
  if (!subject.kernel) return {};
  const auto& file = file_of(subject);
  auto n = first_size(subject);
  const auto options_of = [&](const variant& chosen) {
    return bench_.own_kernels ? trimmed(macro_options(chosen) + file.defines + file.options) : "";
  };
  const bool grows = file.peak && file.peak->grow;
  const auto size_of = [&](const std::optional<variant>& earlier) {
    return grows && earlier && earlier->size > 0 && earlier->size % n == 0 ? earlier->size : n;
  };
  if (request.preferred && subject.tuned) {
    const auto size = size_of(request.preferred);
    const variant_space space(file, bench_.facts, size);
    if (const auto point = space.find(request.preferred)) {
      auto wanted = space.at(*point);
      wanted.size = file.peak ? size : 0;
      return {wanted, tuning_report{.variants = space.size(), .options = options_of(wanted)}};
    }
  }
  choice result{plain_variant(file, bench_.facts, n), std::nullopt};
  if (grows && size_of(request.incumbent) > n) {
    n = size_of(request.incumbent);
  } else if (grows) {
    n = grow(subject, start_of(subject, n));
  } else if (file.peak && file.peak->size.names().contains("beyond_cache")) {
    n = safe_size(subject, n);
  }
  if (subject.tuned) result = rank(subject, n, request);
  if (result.report) result.report->options = options_of(result.chosen);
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
    std::set<std::string> seen;
    const auto add_variants = [&](const device_facts& facts) {
      const variant_space space(file_of(subject), facts, n);
      for (const auto point : points_to_check(space, exhaustive)) {
        if (seen.insert(to_string(space.at(point))).second) variants.push_back(space.at(point));
      }
    };
    add_variants(bench_.facts);
    // A sanitizer stands in for every kind of device.
    if (!bench_.device.guard_zones()) {
      auto other_kind = bench_.facts;
      other_kind.gpu = !other_kind.gpu;
      try {
        add_variants(other_kind);
      } catch (const unsupported& none) {
        spdlog::debug("{}", none.what());
      }
    }
  }
  for (auto& each : variants) each.size = subject.kernel->peak ? n : 0;
  return variants;
}

}  // namespace clgauge
