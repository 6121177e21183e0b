#include "clgauge/analysis/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <stdexcept>

namespace clgauge {
namespace {

constexpr double each_tail = 0.025;
/// For normal values, the variances of these statistics over that of the mean.
constexpr double median_inefficiency = 1.57;
constexpr double quartile_inefficiency = 1.86;
/// Rounds that fall on one tick of the clock do not make a time known better than this.
constexpr double least_reach = 0.002;

}  // namespace

double quantile(std::vector<double> values, double share) {
  if (values.empty()) throw std::logic_error("there is no value to take a quantile of");
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

double median(std::span<const double> values) { return quantile({values.begin(), values.end()}, 0.5); }

interval quantile_interval(std::span<const double> samples, double share) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  // The number of samples on one side of the true quantile is binomial; Boost rounds its quantile towards the tail.
  const auto outside = [&](double chance) {
    return static_cast<std::size_t>(
        boost::math::quantile(boost::math::binomial(static_cast<double>(sorted.size()), chance), each_tail));
  };
  return {sorted.at(outside(share)), sorted[sorted.size() - 1 - outside(1 - share)]};
}

std::vector<double> logarithms(std::span<const double> values) {
  std::vector<double> all(values.size());
  std::ranges::transform(values, all.begin(), [](double value) { return std::log(value); });
  return all;
}

moments moments_of(std::span<const double> values) {
  moments found;
  for (const double value : values) found.mean += value / static_cast<double>(values.size());
  for (const double value : values) found.squares += (value - found.mean) * (value - found.mean);
  return found;
}

double t_quantile(double degrees_of_freedom, double tail) {
  return boost::math::quantile(boost::math::complement(boost::math::students_t(degrees_of_freedom), tail));
}

double quartile_variance(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  if (count < 2) return 0;
  auto logs = logarithms(values);
  const double mirror = 2 * median(logs) - std::ranges::min(logs);
  for (auto& each : logs) each = std::min(each, mirror);
  return quartile_inefficiency * moments_of(logs).squares / (count - 1) / count;
}

interval rounds_interval(std::span<const double> rounds, double within, std::size_t visits) {
  const auto count = static_cast<double>(rounds.size());
  const double between = std::max(0.0, moments_of(logarithms(rounds)).squares / (count - 1) - within);
  // The figure is a median, which wanders further than the mean that t is made for. Up to three rounds t has room.
  const double of_rounds =
      t_quantile(count - 1, each_tail) * std::sqrt(between * (count > 3 ? median_inefficiency : 1));
  const double of_visits = t_quantile(std::max(static_cast<double>(visits) - count, count - 1), each_tail) *
                           std::sqrt(median_inefficiency * within);
  const double factor = std::exp(std::hypot(of_rounds, of_visits) / std::sqrt(count) + least_reach);
  const double middle = median(rounds);
  return {middle / factor, middle * factor};
}

}  // namespace clgauge
