// Guesses the times of points that were not tried, and how unsure each guess is: a Gaussian process over the
// logarithm of time. It sees gains that need several coordinates to move at once, which a climb cannot.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

namespace clgauge {

class gaussian_process {
 public:
  /// Each place is a point's ranks, from 0, along every axis.
  explicit gaussian_process(const std::vector<std::vector<int>>& places);

  /// The point is to be tried. That narrows the bounds around it at once, so that the next choice falls elsewhere.
  void expect(std::size_t point);
  /// The time of the first point that was expected and has none yet.
  void observe(double time);
  /// A lower confidence bound on the logarithm of the point's time, relative to the first that was observed.
  [[nodiscard]] double lower_bound(std::size_t point) const;

 private:
  [[nodiscard]] double prior_covariance(std::size_t a, std::size_t b) const;

  std::vector<std::vector<double>> positions_;  ///< each axis from -0.5 to 0.5
  std::vector<double> means_, variances_;
  /// For each point that was expected, what it explained of every point.
  std::vector<std::vector<double>> explained_;
  std::deque<std::pair<std::size_t, double>> awaited_;  ///< points, with the spread that each had
  double first_time_ = 0;
};

}  // namespace clgauge
