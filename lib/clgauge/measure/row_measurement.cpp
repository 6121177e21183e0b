#include "clgauge/measure/row_measurement.hpp"

#include "clgauge/measure/summarise.hpp"

namespace clgauge {
namespace {

/// Next to a sample this long, what the last user left in the caches is of no account.
constexpr seconds long_sample{0.02};
/// A launch's latency depends on how deeply the host's cores sleep, which takes this long to settle.
constexpr seconds dispatch_visit{8e-3};

}  // namespace

row_measurement::row_measurement(timing_tools& tools, const row& subject, const variant& chosen)
    : tools_(tools),
      subject_(subject),
      made_(subject.make(tools.bench, chosen)),
      taker_(tools, *made_, subject.cold),
      report_(taker_.check()) {}

void row_measurement::check_a_sample() {
  report_.max_error = std::max(report_.max_error, taker_.checked_sample().max_error);
}

measurement row_measurement::measure(const row_request& request) {
  taker_.warm_up(seconds(request.warm_up));
  const bool has_floors = request.min_time > 0 || request.min_samples > 1;
  // Sampling ends with a sample that is checked in full. For slow work that is the only one.
  if (taker_.checked_unit() > long_sample && !has_floors && !request.energy) {
    check_a_sample();
    if (taker_.samples().idle.back().host > long_sample) return conclude();
  }
  const bool dispatch = subject_.family.starts_with("dispatch/");
  taker_.collect({8, seconds(1e-3), std::max(seconds(request.min_time), dispatch ? dispatch_visit : seconds()),
                  has_floors ? request.min_samples + 1 : 1});
  taker_.collect_idle({.enough = 4, .patience = seconds(6e-3)});
  taker_.check_repeatedly(request.more_checks);
  if (request.energy) {
    const auto start = host_clock::now();
    energy_ = taker_.sustain_load();
    load_time_ = since(start);
  }
  check_a_sample();
  return conclude();
}

measurement row_measurement::conclude() {
  const auto& declared = taker_.declared();
  // On a busy machine, one undisturbed sample is enough to clear the clock.
  for (std::size_t count = 8; count <= 64 && events_look_short(taker_.samples().idle, declared, tools_.traits);
       count *= 2) {
    taker_.collect_idle({.enough = count, .patience = seconds(2)});
    check_a_sample();
  }
  auto row = summarise(taker_.samples(), declared, tools_.traits);
  row.name = subject_.name();
  row.cpu_time = taker_.cpu_time().count() * 1e9 / declared.units;
  row.fits_cache = !subject_.cold && declared.footprint > 0 && declared.footprint <= 2 * tools_.cache_bytes;
  row.check = report_;
  row.energy = energy_;
  return row;
}

}  // namespace clgauge
