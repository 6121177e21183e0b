// Guesses the times of points that were not tried, and how unsure each guess is: a Gaussian process over the
// logarithm of time. It sees gains that need several coordinates to move at once, which a climb cannot.
#pragma once

#include <cstddef>
#include <vector>

namespace clgauge {

class gaussian_process {
 public:
  /// Each place is a point's ranks, from 0, along every axis.
  explicit gaussian_process(const std::vector<std::vector<int>>& places);

  void observe(std::size_t point, double time);
  /// A lower confidence bound on the logarithm of the point's time, relative to the first that was observed.
  [[nodiscard]] double lower_bound(std::size_t point) const;

 private:
  [[nodiscard]] double prior_covariance(std::size_t a, std::size_t b) const;

  std::vector<std::vector<double>> positions_;  ///< each axis from -0.5 to 0.5
  std::vector<double> means_, variances_;
  /// For each observation, what it explained of every point.
  std::vector<std::vector<double>> explained_;
  double first_time_ = 0;
};

}  // namespace clgauge
