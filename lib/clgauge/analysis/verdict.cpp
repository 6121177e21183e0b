#include "clgauge/analysis/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace clgauge {
namespace {

/// The reach of an interval of which nothing is known.
constexpr double widest = 10;
/// Even a plain change is worth measuring until it is known this well.
constexpr double well_known = 0.15;

double reach_of(const estimate& found, double tail) {
  if (found.degrees_of_freedom < 1) return widest;
  return std::min(widest, t_quantile(found.degrees_of_freedom, tail) * found.standard_error);
}

}  // namespace

judgement judge(const estimate& found, double threshold, double alpha) {
  const double limit = std::log1p(threshold);
  const double size = std::abs(found.log_ratio);
  const double sure = std::max(reach_of(found, alpha), found.drift);
  const double reach = size > limit ? sure : std::max(reach_of(found, 0.025), found.drift / 4);
  judgement result{verdict::inconclusive,
                   std::exp(found.log_ratio),
                   {std::exp(found.log_ratio - reach), std::exp(found.log_ratio + reach)},
                   std::exp(sure),
                   std::exp(std::max(sure, limit) + reach_of(found, 0.05))};
  if (size > limit && size > reach) {
    result.kind = found.log_ratio > 0 ? verdict::slower : verdict::faster;
    result.settled = sure <= std::max(limit, well_known) && size - reach_of(found, 0.001) > limit;
  } else if (size + reach <= limit) {
    result.kind = verdict::same;
    result.settled = sure <= limit && size + reach_of(found, 0.001) <= limit;
  } else {
    // If it is no more than noise, the truth is nearer to 1 than the estimate is.
    const double room = size > limit ? size : std::max(limit - size, limit / 4);
    result.data_needed = std::clamp(std::pow(reach / room, 2), 2.0, 1000.0);
  }
  return result;
}

}  // namespace clgauge
