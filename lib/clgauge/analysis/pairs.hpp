// How sure a ratio from pairs of processes is, and which rows the next pair should take.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "clgauge/analysis/verdict.hpp"

namespace clgauge {

/// So many pairs of a gate take all of its rows.
inline constexpr std::size_t fewest_pairs = 3;
/// The chance of a false alarm in one gate: from any row at any look, and from its rows together.
inline constexpr double false_alarms_of_rows = 0.008, false_alarms_together = 0.002;

struct paired_ratios {
  std::vector<double> log_ratios;  ///< of independent pairs
  /// The variance that the scatter of the visits within a pair alone would give one of them.
  double visit_variance = 0;
  std::string kind;
  double time = 0;
};

/// One for each row: a trimmed mean, so that a disturbed pair does not hide a change.
std::vector<estimate> from_pairs(std::span<const paired_ratios> rows);

/// The mean over the rows, from the pairs that took them all. What disturbs a process moves many of its rows, so the
/// error is that of the pairs' means. Each row has the log ratios of at least `fewest_pairs`.
estimate rows_together(std::span<const std::vector<double>> rows);

/// The share of a gate's chance of a false alarm that a look after `pairs` pairs may spend. All looks, with the last
/// one, add up to 1, so looking often adds no false alarms.
double share_of_look(std::size_t pairs, bool last);

struct open_row {
  estimate found;
  double threshold = 0;
  std::size_t pairs = 0;
  double cost = 0;
};

/// Which rows gain most from another pair, up to `allowance` of their cost in all. A row that looks changed comes
/// first, to be confirmed or cleared.
std::vector<std::size_t> worth_another_pair(std::span<const open_row> rows, double allowance);

}  // namespace clgauge
