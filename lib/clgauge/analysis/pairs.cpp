#include "clgauge/analysis/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "clgauge/analysis/neighbours.hpp"

namespace clgauge {
namespace {

/// Rows that are noisier still must not take all the time from those that can be decided.
constexpr double hopeless_error = 0.03;

/// Tukey and McLaughlin's mean without the outer sixths, and the scatter of one value that its error amounts to.
std::pair<double, scatter> trimmed_mean(std::vector<double> values) {
  if (values.size() < 2) return {values.empty() ? 0 : values[0], {}};
  std::ranges::sort(values);
  const auto cut = (values.size() - 2) / 6;
  const auto inner = std::span(values).subspan(cut, values.size() - 2 * cut);
  for (auto& each : values) each = std::clamp(each, inner.front(), inner.back());
  const auto kept = static_cast<double>(inner.size());
  const double variance = moments_of(values).squares / (kept - 1) * static_cast<double>(values.size()) / kept;
  return {moments_of(inner).mean, {variance, kept - 1}};
}

double priority(const open_row& row) {
  const double size = std::abs(row.found.log_ratio);
  const bool looks_changed = size > std::log1p(row.threshold) && size > 2 * row.found.standard_error;
  // Another pair takes about this much off the error.
  const double gain = std::min(row.found.standard_error, hopeless_error) / static_cast<double>(row.pairs);
  return (looks_changed ? 30 : 1) * gain / std::sqrt(row.cost);
}

}  // namespace

// The neighbours add degrees of freedom, but never make a row look steadier than its own pairs or visits do.
std::vector<estimate> from_pairs(std::span<const paired_ratios> rows) {
  std::vector<estimate> all;
  std::vector<row_scatter> scatters;
  for (const auto& row : rows) {
    const auto [mean, own] = trimmed_mean(row.log_ratios);
    all.push_back({mean});
    scatters.push_back({row.kind, row.time, own});
  }
  const auto neighbours = neighbours_of(scatters);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto& own = scatters[at].own;
    if (own.freedom == 0) continue;
    const auto pooled = own.pooled_with(neighbours[at]);
    const double variance = std::max({own.variance, pooled.variance, rows[at].visit_variance / 2});
    all[at].standard_error = std::sqrt(variance / static_cast<double>(rows[at].log_ratios.size()));
    all[at].degrees_of_freedom = std::min(pooled.freedom, 3 * own.freedom);
  }
  return all;
}

estimate rows_together(std::span<const std::vector<double>> rows) {
  std::vector<double> means(fewest_pairs);
  for (const auto& row : rows) {
    for (std::size_t pair = 0; pair < fewest_pairs; ++pair)
      means[pair] += row.at(pair) / static_cast<double>(rows.size());
  }
  const auto [mean, own] = trimmed_mean(std::move(means));
  return {mean, std::sqrt(own.variance / fewest_pairs), own.freedom};
}

double share_of_look(std::size_t pairs, bool last) {
  const auto count = static_cast<double>(pairs);
  if (last) return 0.5;
  return pairs < fewest_pairs ? 0 : 1 / (count * (count - 1));
}

std::vector<std::size_t> worth_another_pair(std::span<const open_row> rows, double allowance) {
  std::vector<std::size_t> order(rows.size()), chosen;
  std::ranges::iota(order, 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t at) { return priority(rows[at]); });
  for (const auto at : order) {
    if (allowance <= 0) break;
    chosen.push_back(at);
    allowance -= rows[at].cost;
  }
  return chosen;
}

}  // namespace clgauge
