// Decides how many more samples one visit to a row takes. Its limits are in wall time: an event may last a hundredth
// of its launch.
#pragma once

#include <cstddef>
#include <span>

#include "clgauge/base/time.hpp"

namespace clgauge {

struct stopping_rule {
  /// Stop at this many samples...
  std::size_t enough = 5;
  /// ...or, for slow work, once this is spent, with however few.
  seconds patience{0.05};
  /// The user's own floors come before that.
  seconds min_time{0};
  std::size_t min_samples = 1;

  /// The number of samples to take before asking again; 0 to stop.
  [[nodiscard]] std::size_t next_batch(std::size_t count, seconds elapsed) const;
};

/// Whether launches that took these times, in seconds, may still get faster as the caches fill. Not for slow work,
/// which fills them in one launch.
bool still_warming(std::span<const double> times);

}  // namespace clgauge
