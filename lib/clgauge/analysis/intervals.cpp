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

interval rounds_interval(std::span<const double> rounds) {
  const auto count = static_cast<double>(rounds.size());
  double mean = 0;
  for (const double value : rounds) mean += std::log(value) / count;
  double variance = 0;
  for (const double value : rounds) variance += std::pow(std::log(value) - mean, 2) / (count - 1);
  const double t = boost::math::quantile(boost::math::students_t(count - 1), 1 - each_tail);
  const double factor = std::exp(t * std::sqrt(variance / count));
  const double middle = median(rounds);
  return {middle / factor, middle * factor};
}

}  // namespace clgauge
