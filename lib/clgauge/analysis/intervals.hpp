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

/// A 95% interval for the median of independent samples, from their order alone. With fewer than six samples there
/// is no such interval, and this is their range.
interval median_interval(std::span<const double> samples);

/// A 95% interval around the median of two or more positive round medians: Student's t on their logarithms, since
/// times scatter by factors.
interval rounds_interval(std::span<const double> rounds);

}  // namespace clgauge
