// Whether one set of times is slower than another, with few enough false alarms for a gate.
#pragma once

#include "clgauge/analysis/intervals.hpp"

namespace clgauge {

/// The logarithm of new over base, and how well it is known.
struct estimate {
  double log_ratio = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;  ///< 0: nothing is known of its error
  /// How far the machine alone may move it now and then, which the standard error does not show.
  double drift = 0;
};

enum class verdict { same, faster, slower, inconclusive };

struct judgement {
  verdict kind = verdict::inconclusive;
  double ratio = 1;
  interval range;
  /// The least slowdown, as a ratio, that stands out from the noise, and the least that is `slower` 19 times in 20.
  double least_significant = 1, catches = 1;
  /// More data would change nothing.
  bool settled = false;
  /// If it is inconclusive: about how many times as much data would decide it.
  double data_needed = 0;
};

/// `threshold` is a share, such as 0.05. Slower or faster: the ratio is beyond it, and an interval that misses the
/// truth on a given side with the chance `alpha` excludes 1. Same: the 95% interval is within it. That needs no
/// allowance for many rows, since a slower row that is called the same is no likelier for the other rows' being there.
judgement judge(const estimate& found, double threshold, double alpha);

}  // namespace clgauge
