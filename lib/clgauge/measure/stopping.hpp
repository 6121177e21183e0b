// Decides how many more samples a row needs. Its budget is wall time: an event may last a hundredth of its launch.
#pragma once

#include <cstddef>
#include <span>

#include "clgauge/base/time.hpp"

namespace clgauge {

struct stopping_rule {
  /// Stop once the median's interval is this tight, as a share of the median on either side...
  double precision = 0.01;
  /// ...or once this is spent and there are `enough` samples...
  seconds budget{0.01};
  std::size_t enough = 5;
  /// ...or, for slow work, once this is spent, with however few.
  seconds patience{0.05};
  /// The user's own floors come before all of that.
  seconds min_time{0};
  std::size_t min_samples = 1;

  /// The number of samples to take before asking again; 0 to stop.
  [[nodiscard]] std::size_t next_batch(std::span<const double> times, seconds elapsed) const;
};

}  // namespace clgauge
