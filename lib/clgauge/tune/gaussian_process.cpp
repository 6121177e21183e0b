#include "clgauge/tune/gaussian_process.hpp"

#include <algorithm>
#include <cmath>

namespace clgauge {
namespace {

/// How far along the axes, in units of their length, times stay alike.
constexpr double reach = 0.8;
/// The variance of what no smooth function explains: noise, and a compiler's whims.
constexpr double roughness = 0.01;
/// How many standard deviations the lower bound lies below the mean.
constexpr double optimism = 1.0;

}  // namespace

gaussian_process::gaussian_process(const std::vector<std::vector<int>>& places)
    : positions_(places.size()), means_(places.size()), variances_(places.size()) {
  for (std::size_t axis = 0; axis < places.at(0).size(); ++axis) {
    const auto [low, high] = std::ranges::minmax_element(places, {}, [&](const auto& place) { return place[axis]; });
    const double length = std::max((*high)[axis] - (*low)[axis], 1);
    for (std::size_t point = 0; point < places.size(); ++point)
      positions_[point].push_back((places[point][axis] - (*low)[axis]) / length - 0.5);
  }
  for (std::size_t point = 0; point < places.size(); ++point) variances_[point] = prior_covariance(point, point);
}

double gaussian_process::prior_covariance(std::size_t a, std::size_t b) const {
  double squared = 0;
  for (std::size_t axis = 0; axis < positions_[a].size(); ++axis)
    squared += std::pow(positions_[a][axis] - positions_[b][axis], 2);
  // A level that all points share, and a Matérn 3/2 term.
  const double distance = std::sqrt(3 * squared) / reach;
  return 4 + 0.5 * (1 + distance) * std::exp(-distance);
}

void gaussian_process::expect(std::size_t point) {
  const double spread = std::sqrt(variances_[point] + roughness);
  std::vector<double> explained(means_.size());
  for (std::size_t other = 0; other < means_.size(); ++other) explained[other] = prior_covariance(point, other);
  for (const auto& earlier : explained_) {
    const double share = earlier[point];
    for (std::size_t other = 0; other < means_.size(); ++other) explained[other] -= share * earlier[other];
  }
  for (std::size_t other = 0; other < means_.size(); ++other) {
    explained[other] /= spread;
    variances_[other] = std::max(0.0, variances_[other] - explained[other] * explained[other]);
  }
  explained_.push_back(std::move(explained));
  awaited_.emplace_back(point, spread);
}

void gaussian_process::observe(double time) {
  if (awaited_.size() == explained_.size()) first_time_ = time;
  const auto& explained = explained_[explained_.size() - awaited_.size()];
  const auto [point, spread] = awaited_.front();
  awaited_.pop_front();
  const double surprise = (std::log(time / first_time_) - means_[point]) / spread;
  for (std::size_t other = 0; other < means_.size(); ++other) means_[other] += explained[other] * surprise;
}

double gaussian_process::lower_bound(std::size_t point) const {
  return means_[point] - optimism * std::sqrt(variances_[point]);
}

}  // namespace clgauge
