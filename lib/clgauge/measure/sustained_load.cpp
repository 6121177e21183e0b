#include "clgauge/measure/sustained_load.hpp"

#include <fmt/format.h>

#include <boost/math/statistics/linear_regression.hpp>
#include <future>
#include <thread>
#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

constexpr seconds window{0.47}, longest_window{5};
constexpr std::size_t fewest_readings = 4;
constexpr std::chrono::milliseconds polling{1};

/// A counter that advances in steps is exact only at the moment of a step, so just those are kept.
std::vector<energy_reading> read_steps(sensor& meter, host_clock::time_point start, const std::atomic_bool& abandoned) {
  std::this_thread::sleep_until(start + meter.lag());
  std::vector<energy_reading> steps;
  double last = meter.joules();
  for (auto before = since(start); !abandoned && before < meter.lag() + longest_window;) {
    std::this_thread::sleep_for(polling);
    const double joules = meter.joules();
    const auto now = since(start);
    if (joules != std::exchange(last, joules)) steps.push_back({(before + now) / 2, joules});
    before = now;
    if (steps.size() >= fewest_readings && steps.back().time - steps.front().time >= window) return steps;
  }
  throw unsupported(fmt::format("the energy counter of {} stood still under load", meter.name()));
}

repeated_figure around(double value, double one, double other) {
  return {value, {std::min({value, one, other}), std::max({value, one, other})}, {value}};
}

repeated_figure time_of(std::span<const load_batch> batches, double parts) {
  const auto mean = [&](std::span<const load_batch> some) {
    load_batch total;
    for (const auto& each : some) total = {total.units + each.units, total.time + each.time};
    return total.time.count() * 1e9 / static_cast<double>(total.units) / parts;
  };
  return around(mean(batches), mean(batches.first((batches.size() + 1) / 2)),
                mean(batches.subspan(batches.size() / 2)));
}

}  // namespace

repeated_figure power_of(std::span<const energy_reading> readings) {
  const auto watts = [](std::span<const energy_reading> some) {
    std::vector<double> times, joules;
    for (const auto& each : some) {
      times.push_back(each.time.count());
      joules.push_back(each.joules - some.front().joules);
    }
    return boost::math::statistics::simple_ordinary_least_squares(times, joules).second;
  };
  const auto middle = readings.size() / 2;
  return around(watts(readings), watts(readings.first(middle + 1)), watts(readings.subspan(middle)));
}

energy_report sustain(sensor& meter, const std::function<load_batch()>& run_batch, double parts) {
  const auto lag = meter.lag();
  const auto start = host_clock::now();
  std::atomic_bool abandoned = false;
  auto reading = std::async(std::launch::async, read_steps, std::ref(meter), start, std::cref(abandoned));
  std::vector<load_batch> batches;
  try {
    do {
      // Those that ended while the sensor settled do not count.
      if (since(start) < lag) batches.clear();
      batches.push_back(run_batch());
    } while (reading.wait_for(seconds(0)) != std::future_status::ready);
  } catch (...) {
    abandoned = true;
    throw;
  }
  energy_report made{power_of(reading.get()), {}, time_of(batches, parts), parts, meter.throttling()};
  if (made.watts.range.low <= 0) throw unsupported(fmt::format("the energy counter of {} ran backwards", meter.name()));
  made.joules = around(made.watts.value * made.time.value * 1e-9, made.watts.range.low * made.time.range.low * 1e-9,
                       made.watts.range.high * made.time.range.high * 1e-9);
  return made;
}

}  // namespace clgauge
