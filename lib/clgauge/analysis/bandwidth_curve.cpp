#include "clgauge/analysis/bandwidth_curve.hpp"

#include <algorithm>
#include <cmath>

namespace clgauge {
namespace {

constexpr std::size_t points_of_memory = 3;
constexpr double clearly_above = 1.12;

}  // namespace

std::size_t last_cache_bytes(std::span<const bandwidth_point> curve) {
  if (curve.size() <= points_of_memory) return 0;
  const double memory = std::ranges::max(curve.last(points_of_memory), {}, &bandwidth_point::rate).rate;
  for (auto at = curve.size() - points_of_memory; at-- > 0;) {
    if (curve[at].rate > clearly_above * memory)
      return static_cast<std::size_t>(std::sqrt(curve[at].bytes) * std::sqrt(curve[at + 1].bytes));
  }
  return 0;
}

}  // namespace clgauge
