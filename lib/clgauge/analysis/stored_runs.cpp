#include "clgauge/analysis/stored_runs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "clgauge/analysis/neighbours.hpp"

namespace clgauge {
namespace {

// All scatter is in logarithms. docs/ci.md says how these figures were calibrated.

/// However noisy a row's neighbours are, they stand for no more than three times its own deviation.
constexpr double most_borrowed_variance = 9;
/// Where each run has just one round.
constexpr scatter unknown_scatter{0.05 * 0.05, 12};
/// The variance of the median of a few values over that of their mean.
constexpr double few_median_inefficiency = 1.2;
/// No machine repeats a run better than this.
constexpr double least_scatter = 0.003;
/// A swing is the range of a row's rounds that this share of the rows stay within.
constexpr double swing_share = 0.95;
/// How far apart two searches of the same kernel may end.
constexpr double tuners_luck = 0.15;
/// The degrees of freedom added to those of a scatter between runs, whose tail `drift_of` covers.
constexpr double freedom_between_runs = 6;

std::vector<double> medians_of(const std::vector<std::vector<double>>& runs) {
  std::vector<double> medians;
  medians.reserve(runs.size());
  for (const auto& run : runs) medians.push_back(median(logarithms(run)));
  return medians;
}

scatter within_runs(const stored_row& row) {
  double squares = 0, freedom = 0;
  for (const auto* side : {&row.base, &row.changed}) {
    for (const auto& run : *side) {
      squares += moments_of(logarithms(run)).squares;
      freedom += static_cast<double>(run.size() - 1);
    }
  }
  return {squares / std::max(freedom, 1.0), freedom};
}

/// How far the host moves rows of each exposure between the rounds of one run. A row that has happened to meet just one
/// of its levels in each run looks steady, and is as exposed as the others.
std::map<exposure, double> swings_of(std::span<const stored_row> rows) {
  std::map<exposure, std::vector<double>> ranges;
  for (const auto& row : rows) {
    for (const auto* side : {&row.base, &row.changed}) {
      for (const auto& run : *side)
        ranges[row.exposed].push_back(std::log(std::ranges::max(run) / std::ranges::min(run)));
    }
  }
  std::map<exposure, double> swings;
  for (const auto& [exposed, each] : ranges) swings[exposed] = quantile(each, swing_share);
  return swings;
}

/// A shared host changes its level now and then, by far more than its usual scatter. The fewer runs a baseline has, the
/// less it can have seen of that. On top comes as much as the base's slowest run and the new side's fastest are nearer
/// to each other than the figures are.
double drift_of(const stored_row& row, double log_ratio, double deviation, double swing) {
  if (row.exposed == exposure::device) return 0;
  const auto runs = static_cast<double>(row.base.size());
  double level = 0.03 + 0.12 / runs;
  if (row.exposed == exposure::caches) level = 0.4 / runs;
  if (row.exposed == exposure::memory) level = std::clamp(4 * deviation, 0.3 + 0.3 / runs, 0.6);
  if (row.exposed == exposure::all_memory) level = 0.85;
  level = std::max(level, swing / std::sqrt(runs));
  const auto changed = row.changed.size() > 1 ? medians_of(row.changed) : logarithms(row.changed[0]);
  const double gap = std::ranges::min(changed) - std::ranges::max(medians_of(row.base));
  return level + (runs > 1 ? 1.5 : 1) * (log_ratio - gap);
}

estimate estimate_of(const stored_row& row, scatter neighbours, double swing) {
  const auto own = within_runs(row);
  neighbours.variance = std::min(neighbours.variance, most_borrowed_variance * own.variance);
  const auto rounds = own.freedom > 0 ? own.pooled_with(neighbours) : unknown_scatter;
  const auto base = moments_of(medians_of(row.base)), changed = moments_of(medians_of(row.changed));
  const auto runs = static_cast<double>(row.base.size() + row.changed.size());
  const double count = (own.freedom + runs) / runs;
  const double within = rounds.variance * few_median_inefficiency / count;
  const double between = runs > 2 ? std::max((base.squares + changed.squares) / (runs - 2) - within, 0.0) : 0;
  const double variance = within + between + least_scatter * least_scatter;
  // Satterthwaite's degrees of freedom.
  const double doubt = within * within / rounds.freedom + between * between / (runs - 2 + freedom_between_runs);
  const double sides = 1 / static_cast<double>(row.base.size()) + 1 / static_cast<double>(row.changed.size());
  const double log_ratio = changed.mean - base.mean;
  return {log_ratio, std::sqrt(variance * sides), variance * variance / std::max(doubt, variance * variance / 1000),
          std::max(drift_of(row, log_ratio, std::sqrt(own.variance), swing), row.retuned ? tuners_luck : 0)};
}

}  // namespace

double centre_of(const std::vector<std::vector<double>>& runs) { return std::exp(moments_of(medians_of(runs)).mean); }

std::vector<estimate> from_runs(std::span<const stored_row> rows) {
  std::vector<row_scatter> own(rows.size());
  std::ranges::transform(rows, own.begin(), [](const stored_row& row) {
    return row_scatter{row.kind, centre_of(row.base), within_runs(row)};
  });
  std::vector<estimate> all(rows.size());
  const auto swings = swings_of(rows);
  std::ranges::transform(rows, neighbours_of(own), all.begin(), [&](const stored_row& row, scatter neighbours) {
    return estimate_of(row, neighbours, swings.at(row.exposed));
  });
  return all;
}

}  // namespace clgauge
