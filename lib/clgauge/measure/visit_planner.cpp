#include "clgauge/measure/visit_planner.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "clgauge/analysis/intervals.hpp"

namespace clgauge {
namespace {

/// A round's figure is good enough at this standard error, once it has so many visits that they cannot agree by luck.
constexpr double enough_precision = 0.004;
constexpr std::size_t fewest_visits = 4;
constexpr std::size_t most_visits = 48;
/// A row that has been steady so far may still jump, and one that jumps must not take all the time.
constexpr double least_scatter = 0.03;
constexpr double most_scatter = 0.15;

}  // namespace

void visit_planner::start_round() {
  for (auto& row : rows_) {
    row.squares += moments_of(row.this_round).squares;
    row.freedom += std::max(static_cast<double>(row.this_round.size()) - 1, 0.0);
    row.this_round.clear();
    row.open = false;
  }
}

void visit_planner::record(std::size_t row, double time, seconds cost) {
  auto& known = rows_.at(row);
  known.open = true;
  known.this_round.push_back(std::log(time));
  // One visit that was held up must not price the row out.
  known.cost = known.this_round.size() > 1 ? std::min(cost, 2 * known.cost) : cost;
}

// The sum of the rows' squared errors is least when each has visits in proportion to its scatter, over the root of its
// cost.
std::optional<double> visit_planner::priority(const history& row) {
  if (!row.open || row.this_round.size() >= most_visits) return std::nullopt;
  const auto visits = static_cast<double>(row.this_round.size());
  const double freedom = row.freedom + visits - 1;
  const double scatter =
      freedom > 0 ? std::sqrt((row.squares + moments_of(row.this_round).squares) / freedom) : most_scatter;
  if (row.this_round.size() >= fewest_visits && scatter / std::sqrt(visits) <= enough_precision) return std::nullopt;
  return std::clamp(scatter, least_scatter, most_scatter) / std::sqrt(row.cost.count()) / visits;
}

std::vector<std::size_t> visit_planner::next_pass(seconds allowance, seconds pass_limit) const {
  std::multimap<double, std::size_t, std::greater<>> waiting;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (const auto need = priority(rows_[row]); need && rows_[row].cost <= pass_limit) waiting.emplace(*need, row);
  }
  std::vector<std::size_t> pass;
  for (const auto& [need, row] : waiting) {
    allowance -= rows_[row].cost;
    // A row far down the list waits while those at its head have several visits.
    if (allowance < seconds(0) || need < waiting.begin()->first / 2) break;
    pass.push_back(row);
  }
  return pass;
}

}  // namespace clgauge
