#include "clgauge/analysis/neighbours.hpp"

#include <algorithm>
#include <map>

#include "clgauge/analysis/intervals.hpp"

namespace clgauge {

scatter scatter::pooled_with(const scatter& other) const {
  const double both = freedom + other.freedom;
  return both > 0 ? scatter{(variance * freedom + other.variance * other.freedom) / both, both} : *this;
}

std::vector<scatter> neighbours_of(std::span<const row_scatter> rows) {
  constexpr std::size_t most = 13;
  std::map<std::string, std::vector<std::size_t>> kinds;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].own.freedom > 0) kinds[rows[at].kind].push_back(at);
  }
  std::vector<scatter> all(rows.size());
  for (auto& [kind, order] : kinds) {
    std::ranges::stable_sort(order, {}, [&](std::size_t at) { return rows[at].time; });
    const auto count = std::min(most, order.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
      const auto first = std::min(place - std::min(place, count / 2), order.size() - count);
      std::vector<double> variances;
      for (const auto at : std::span(order).subspan(first, count)) variances.push_back(rows[at].own.variance);
      all[order[place]] = {median(variances), static_cast<double>(count - 1)};
    }
  }
  return all;
}

}  // namespace clgauge
