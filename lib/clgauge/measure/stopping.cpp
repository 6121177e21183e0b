#include "clgauge/measure/stopping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clgauge {
namespace {

/// A worker reports between batches, so a batch must be short next to any timeout.
constexpr seconds longest_batch{0.1};
/// The caches are warm once this many launches in a row have not gained that share, or after that long.
constexpr std::size_t steady_launches = 3;
constexpr double least_gain = 0.02;
constexpr seconds longest_warming{5e-3};

}  // namespace

std::size_t stopping_rule::next_batch(std::size_t count, seconds elapsed) const {
  if (count == 0) return 1;
  const auto fitting = [&](seconds time) {
    const double samples =
        std::min(time, longest_batch) / std::max(elapsed, seconds(1e-9)) * static_cast<double>(count);
    return static_cast<std::size_t>(std::clamp(std::ceil(samples), 1.0, 3.0 * static_cast<double>(count)));
  };
  if (count < min_samples) return std::min(min_samples - count, fitting(longest_batch));
  if (elapsed < min_time) return fitting(min_time - elapsed);
  if (count < enough && elapsed < patience) return std::min(enough - count, fitting(patience - elapsed));
  return 0;
}

bool still_warming(std::span<const double> times) {
  if (std::reduce(times.begin(), times.end()) >= longest_warming.count()) return false;
  if (times.size() <= steady_launches) return true;
  return std::ranges::min(times.last(steady_launches)) <
         (1 - least_gain) * std::ranges::min(times.first(times.size() - steady_launches));
}

}  // namespace clgauge
