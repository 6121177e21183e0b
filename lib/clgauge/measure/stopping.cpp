#include "clgauge/measure/stopping.hpp"

#include <algorithm>
#include <cmath>

#include "clgauge/analysis/intervals.hpp"

namespace clgauge {
namespace {

/// A few samples can agree by luck.
constexpr std::size_t fewest_to_judge = 10;
/// A worker reports between batches, so a batch must be short next to any timeout.
constexpr seconds longest_batch{0.1};

}  // namespace

std::size_t stopping_rule::next_batch(std::span<const double> times, seconds elapsed) const {
  const auto count = times.size();
  if (count == 0) return 1;
  const auto fitting = [&](seconds time) {
    const double samples =
        std::min(time, longest_batch) / std::max(elapsed, seconds(1e-9)) * static_cast<double>(count);
    return static_cast<std::size_t>(std::clamp(std::ceil(samples), 1.0, 3.0 * static_cast<double>(count)));
  };
  if (count < min_samples) return std::min(min_samples - count, fitting(longest_batch));
  if (elapsed < min_time) return fitting(min_time - elapsed);
  if (count < enough && elapsed < patience) return std::min(enough - count, fitting(patience - elapsed));
  if (elapsed >= budget) return 0;
  if (count >= fewest_to_judge) {
    const auto range = median_interval(times);
    if (range.high - range.low <= 2 * precision * median(times)) return 0;
  }
  return fitting(budget - elapsed);
}

}  // namespace clgauge
