// Medians, and how sure one can be of them.
#pragma once

#include <span>
#include <vector>

namespace clgauge {

struct interval {
  double low = 0;
  double high = 0;
};

/// Linear interpolation between the two nearest values. `values` may not be empty.
double quantile(std::vector<double> values, double share);
double median(std::span<const double> values);

/// Times scatter by factors, so statistics are taken of these.
std::vector<double> logarithms(std::span<const double> values);

struct moments {
  double mean = 0;
  double squares = 0;  ///< the sum of the squared distances from the mean
};

moments moments_of(std::span<const double> values);

/// What Student's t exceeds with the chance `tail`.
double t_quantile(double degrees_of_freedom, double tail);

/// A 95% interval for a quantile of independent samples, from their order alone. Too few samples have no such
/// interval, and it then ends at the least or the greatest.
interval quantile_interval(std::span<const double> samples, double share);

/// The variance, in logarithms, of the lower quartile of these positive values; 0 for a single one. A large outlier
/// does not move that, so no value counts as further above the median than the least is below it.
double quartile_variance(std::span<const double> values);

/// A 95% interval around the median of two or more rounds' positive figures, in logarithms since times scatter by
/// factors. `within` is the variance that a round's figure has from its own visits, of which all rounds have
/// `visits`. That part of the scatter is well known. Only the rest needs the wide t of so few rounds, and rounds that
/// agree by luck do not get below it.
interval rounds_interval(std::span<const double> rounds, double within = 0, std::size_t visits = 0);

}  // namespace clgauge
