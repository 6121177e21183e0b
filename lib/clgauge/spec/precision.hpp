// The rounding of each floating type, as the checks take it.
#pragma once

#include <map>

#include "clgauge/spec/expression.hpp"
#include "clgauge/spec/types.hpp"

namespace clgauge {

using array_table = std::map<std::string, array_view>;

/// The arithmetic whose errors are bounded. The default is exact, and no bounds are computed.
struct precision {
  double roundoff = 0;  ///< the relative error of one rounding
  double smallest = 0;  ///< anything smaller may be flushed to zero
  scalar_type type = scalar_type::f32;
  /// The result is an integer. Only what comes from floating values then has an error, and its fraction is dropped.
  bool to_integer = false;

  /// `loose` is for devices of the embedded profile, which may round towards zero. An integer type is exact.
  static precision of(scalar_type type, bool loose = false);
  /// For an output of that type. An integer is taken to be computed in float, unless all floating inputs are double.
  static precision of_output(scalar_type type, const array_table& inputs, bool loose);
};

/// Throws input_error if `additions` in a row could be so far off that the check would mean nothing.
void require_meaningful_sum(const expression& source, double additions, precision arithmetic);

}  // namespace clgauge
