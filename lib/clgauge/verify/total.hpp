// Checks a reduction: the elements of the output, however many there are, must add up to the sum of the terms.
#pragma once

#include <cstdint>

#include "clgauge/verify/compare.hpp"

namespace clgauge {

struct total {
  double value = 0;
  double magnitude = 0;       ///< the sum of the terms' sizes
  double error = 0;           ///< the sum of the terms' own bounds
  std::uint64_t wrapped = 0;  ///< the sum modulo 2^64, for integers
};

/// The sum of `reference.formula` over i from 0 to `terms`.
total sum_terms(const element_reference& reference, std::size_t terms);

/// A term that goes through `depth` additions is rounded that often, so the total may be off by
/// depth * roundoff * magnitude. Integers must be equal, modulo the size of their type.
check_report compare_total(const output_array& output, const element_reference& reference, const total& expected,
                           double depth);

/// The depth of the usual reduction: a run in each work-item, a tree in each group, and then the groups one after
/// another into their outputs, where errors of mixed sign grow with the square root of their number.
double usual_depth(std::size_t terms, std::size_t work_items, std::size_t group_size, std::size_t outputs);

}  // namespace clgauge
