// Finds where a series of times moved to another level, and stayed there.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace clgauge {

/// A level lasts at least this many values.
inline constexpr std::size_t shortest_level = 3;

struct change_point {
  std::size_t index = 0;  ///< of the first value on the new level
  double before = 0;      ///< the median of each level
  double after = 0;
};

/// A level differs from the last by more than `threshold`, a share such as 0.05, and by more than chance would in one
/// flat series of 200.
std::vector<change_point> find_change_points(std::span<const double> times, double threshold);

}  // namespace clgauge
