#include "clgauge/analysis/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace clgauge {
namespace {

constexpr double each_tail = 0.025;

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values.at(below), values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

double median(std::span<const double> values) { return quantile({values.begin(), values.end()}, 0.5); }

interval median_interval(std::span<const double> samples) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  // The number of samples below the true median is binomial; Boost rounds the quantile towards the tail.
  const auto outside = static_cast<std::size_t>(
      boost::math::quantile(boost::math::binomial(static_cast<double>(sorted.size()), 0.5), each_tail));
  return {sorted.at(outside), sorted[sorted.size() - 1 - outside]};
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

interval rounds_interval(std::span<const double> rounds) {
  const auto count = static_cast<double>(rounds.size());
  const double factor = std::exp(t_quantile(count - 1, each_tail) *
                                 std::sqrt(moments_of(logarithms(rounds)).squares / (count - 1) / count));
  const double middle = median(rounds);
  return {middle / factor, middle * factor};
}

}  // namespace clgauge
