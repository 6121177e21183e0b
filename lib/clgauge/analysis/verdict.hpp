// Whether one set of times is slower than another, with few enough false alarms for a gate.
#pragma once

#include <span>
#include <vector>

#include "clgauge/analysis/intervals.hpp"

namespace clgauge {

/// The logarithm of new over base, and how well it is known.
struct estimate {
  double log_ratio = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;  ///< 0: nothing is known of its error
};

/// From the log ratios of independent pairs of processes.
estimate from_pairs(std::span<const double> log_ratios);

/// Each run's round medians.
using runs_of_rounds = std::vector<std::vector<double>>;

/// From stored runs. A run's rounds agree better than two runs do, so with few runs the scatter between them is taken
/// to be at least `drift`, a standard deviation of logarithms. The more runs there are, the less that counts.
estimate from_runs(const runs_of_rounds& base, const runs_of_rounds& changed, double drift);

/// A guess at that drift, from how differently many rows moved between the same runs.
double drift_across_rows(std::vector<double> log_ratios);

enum class verdict { same, faster, slower, inconclusive };

struct judgement {
  verdict kind = verdict::inconclusive;
  double ratio = 1;
  interval range;
  /// The interval is wholly beyond the threshold or wholly within it, so more data would change nothing.
  bool settled = false;
  /// If it is inconclusive: about how many times as much data would decide it.
  double data_needed = 0;
};

/// `threshold` is a share, such as 0.05. `alpha` is the chance that the interval misses the truth on a given side.
/// Slower or faster: the ratio is beyond the threshold, and the interval excludes 1. Same: the interval is within it.
judgement judge(const estimate& found, double threshold, double alpha);

/// The share of a gate's chance of a false alarm that a look after `pairs` pairs may spend. All looks, with the last
/// one, add up to 1, so looking often adds no false alarms.
double share_of_look(std::size_t pairs, bool last);

}  // namespace clgauge
