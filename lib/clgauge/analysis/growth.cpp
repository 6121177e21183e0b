#include "clgauge/analysis/growth.hpp"

#include <algorithm>
#include <cmath>

namespace clgauge {

double extrapolate(const std::map<std::size_t, double>& times, std::size_t size) {
  const auto ratio = [](std::size_t larger, std::size_t smaller) {
    return static_cast<double>(larger) / static_cast<double>(smaller);
  };
  const auto last = std::make_reverse_iterator(times.lower_bound(size));
  if (last == times.rend()) return 0;
  const auto before = std::next(last);
  const double power = before == times.rend()
                           ? 1
                           : std::log(last->second / before->second) / std::log(ratio(last->first, before->first));
  return last->second * std::pow(ratio(size, last->first), std::clamp(power, 1.0, 3.0));
}

}  // namespace clgauge
