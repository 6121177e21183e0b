#include "clgauge/measure/row_measurement.hpp"

#include "clgauge/base/text.hpp"
#include "clgauge/measure/summarise.hpp"

namespace clgauge {
namespace {

/// Next to a sample this long, what the last user left in the caches is of no account.
constexpr seconds long_sample{0.02};

}  // namespace

row_measurement::row_measurement(workbench& bench, const device_traits& traits, const timing_loop& loop,
                                 const row& subject, tuner::choice choice)
    : bench_(bench),
      traits_(traits),
      subject_(subject),
      choice_(std::move(choice)),
      made_(subject.make(bench, choice_.chosen)),
      taker_(bench, *made_, loop, subject.cold, traits.clock_fault.empty()),
      report_(taker_.check()) {}

void row_measurement::check_a_sample() {
  report_.max_error = std::max(report_.max_error, taker_.checked_sample().max_error);
}

measurement row_measurement::measure(const row_request& request) {
  // The ceilings and the large sizes are the headlines, and there are few of them.
  const bool headline = subject_.size == 0 || subject_.size >= 16 * mebi;
  const seconds budget(headline ? std::max(request.budget, std::min(4 * request.budget, 0.05)) : request.budget);
  const stopping_rule rule{.budget = budget,
                           .enough = 8,
                           .patience = std::max(budget, seconds(4 * request.budget)),
                           .min_time = seconds(request.min_time),
                           .min_samples = request.min_samples};
  // Sampling ends with a sample that is checked in full. For slow work that may be the only one.
  const bool slow = taker_.checked_unit() > rule.patience + seconds(0.015);
  if (slow) check_a_sample();
  if (!taker_.content(rule)) {
    if (!slow) taker_.warm_up(budget / 10);
    taker_.collect(rule);
    check_a_sample();
  }
  auto row = conclude();
  if (!request.keep_samples) row.samples.clear();
  return row;
}

measurement row_measurement::take_turn(seconds budget) {
  const auto start = host_clock::now();
  auto first = taker_.samples().size();
  taker_.take(1);
  if (taker_.samples().back().host < long_sample) {
    ++first;
    do {
      taker_.take(1);
    } while (since(start) < budget);
  }
  auto turn = summarise(std::span(taker_.samples()).subspan(first), taker_.declared(), traits_);
  turn.samples.clear();
  return turn;
}

measurement row_measurement::close() {
  check_a_sample();
  auto row = conclude();
  row.samples.clear();
  return row;
}

measurement row_measurement::conclude() {
  const auto& declared = taker_.declared();
  // On a busy machine, one undisturbed sample is enough to clear the clock.
  for (std::size_t count = 8; count <= 64 && events_look_short(taker_.samples(), declared, traits_); count *= 2) {
    taker_.collect({.budget = {}, .enough = count, .patience = seconds(2)});
    check_a_sample();
  }
  auto row = summarise(taker_.samples(), declared, traits_);
  row.name = subject_.name();
  row.cpu_time = taker_.cpu_time().count() * 1e9 / static_cast<double>(row.iterations) / declared.units;
  row.fits_cache =
      !subject_.cold && declared.footprint > 0 && declared.footprint <= 2 * assumed_cache_bytes(bench_.device.info());
  row.check = report_;
  row.tuning = choice_.report;
  return row;
}

}  // namespace clgauge
