#include "clgauge/analysis/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "clgauge/analysis/intervals.hpp"

namespace clgauge {
namespace {

constexpr double false_alarms = 0.005;

/// From the steps between neighbours, which a few changes of level do not disturb.
double noise_of(std::span<const double> values) {
  std::vector<double> steps;
  for (std::size_t at = 1; at < values.size(); ++at) steps.push_back(std::abs(values[at] - values[at - 1]));
  return std::max(median(steps) / 0.954, 1e-4);
}

/// Of all the means that the last level could have, those for which it had best begin at `begin`.
struct piece {
  double low, high;
  std::size_t begin;
};

/// The bounds of the levels that fit best, at a price for each: optimal partitioning. A beginning is dropped once it is
/// the best for no mean. That functional pruning keeps few of them even in a flat series, where PELT's keeps all.
std::vector<std::size_t> partition(std::span<const double> values) {
  const auto count = values.size();
  const double price = 2 * std::log(static_cast<double>(count)) * std::pow(noise_of(values), 2);
  // The sum of squares is the same for every partition, and is left out of the costs.
  std::vector<double> sums(count + 1), costs(count + 1);
  for (std::size_t at = 0; at < count; ++at) sums[at + 1] = sums[at] + values[at] - values[0];
  const auto mean = [&](std::size_t begin, std::size_t end) {
    return (sums[end] - sums[begin]) / static_cast<double>(end - begin);
  };
  const auto cost = [&](std::size_t begin, std::size_t end) {
    return costs[begin] - mean(begin, end) * (sums[end] - sums[begin]);
  };
  std::vector<piece> pieces{{-HUGE_VAL, HUGE_VAL, 0}};
  const auto admit = [&](std::size_t begin) {
    const auto add = [&](double low, double high, std::size_t best) {
      if (low >= high) return;
      (!pieces.empty() && pieces.back().begin == best ? pieces.back() : pieces.emplace_back(piece{low, 0, best})).high =
          high;
    };
    for (const auto& old : std::exchange(pieces, {})) {
      const double lead = std::max(costs[begin] - cost(old.begin, begin), 0.0);
      const double reach = std::sqrt(lead / static_cast<double>(begin - old.begin));
      const double low = std::clamp(mean(old.begin, begin) - reach, old.low, old.high);
      const double high = std::clamp(mean(old.begin, begin) + reach, old.low, old.high);
      add(old.low, low, begin);
      add(low, high, old.begin);
      add(high, old.high, begin);
    }
  };
  std::vector<std::size_t> begins(count + 1);
  for (auto end = shortest_level; end <= count; ++end) {
    if (end >= 2 * shortest_level) admit(end - shortest_level);
    begins[end] = std::ranges::min(pieces, {}, [&](const piece& each) { return cost(each.begin, end); }).begin;
    costs[end] = cost(begins[end], end) + price;
  }
  std::vector<std::size_t> bounds{count};
  while (bounds.back() > 0) bounds.push_back(begins[bounds.back()]);
  std::ranges::reverse(bounds);
  return bounds;
}

/// 1 or more if two neighbouring levels pass both tests. Medians keep one wild run from making a level.
double evidence(std::span<const double> before, std::span<const double> after, double threshold, std::size_t places) {
  const auto first = static_cast<double>(before.size());
  const auto second = static_cast<double>(after.size());
  const auto a = moments_of(before);
  const auto b = moments_of(after);
  const double freedom = first + second - 2;
  const double error = std::sqrt((a.squares + b.squares) / freedom * (1 / first + 1 / second)) + 1e-12;
  const double by_chance = t_quantile(freedom, false_alarms / 2 / static_cast<double>(places)) * error;
  const double by_medians = std::abs(median(after) - median(before));
  return std::min(std::min(std::abs(b.mean - a.mean), 1.5 * by_medians) / by_chance,
                  by_medians / std::max(std::log1p(threshold), 1e-12));
}

}  // namespace

std::vector<change_point> find_change_points(std::span<const double> times, double threshold) {
  if (times.size() < 2 * shortest_level) return {};
  const auto values = logarithms(times);
  auto bounds = partition(values);
  const auto level = [&](std::size_t at) { return std::span(values).subspan(bounds[at], bounds[at + 1] - bounds[at]); };
  const auto support = [&](std::size_t at) { return evidence(level(at), level(at + 1), threshold, values.size()); };

  // The weakest bound goes first, since that may strengthen its neighbours.
  std::vector<double> supports;
  for (std::size_t at = 0; at + 2 < bounds.size(); ++at) supports.push_back(support(at));
  while (!supports.empty() && std::ranges::min(supports) < 1) {
    const auto weakest = std::ranges::min_element(supports) - supports.begin();
    supports.erase(supports.begin() + weakest);
    bounds.erase(bounds.begin() + weakest + 1);
    for (const auto at : {weakest - 1, weakest}) {
      if (at >= 0 && at < std::ssize(supports)) supports[at] = support(at);
    }
  }
  std::vector<change_point> changes;
  changes.reserve(supports.size());
  for (std::size_t at = 0; at < supports.size(); ++at)
    changes.push_back({bounds[at + 1], std::exp(median(level(at))), std::exp(median(level(at + 1)))});
  return changes;
}

}  // namespace clgauge
