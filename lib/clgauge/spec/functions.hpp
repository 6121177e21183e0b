// The operators and functions of the expression language, with the error that OpenCL allows each of them.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "clgauge/spec/types.hpp"

namespace clgauge {

/// The specification's bounds for each floating type, in units of the last place; 0.5 is correctly rounded.
struct ulp_bounds {
  double of_float = 0, of_double = 0, of_half = 0;

  [[nodiscard]] double of(scalar_type type) const {
    return type == scalar_type::f16 ? of_half : (type == scalar_type::f64 ? of_double : of_float);
  }
};

struct math_function {
  /// When the result is a whole number, which a device computes without error.
  enum class whole { never, always, if_operands_are };

  std::string_view name;
  std::size_t arity;
  ulp_bounds ulps;
  whole result;
  /// out[k] = f(x[k], y[k]); a function of one operand ignores y.
  void (*apply)(const double* x, const double* y, double* out, std::size_t count);
};

std::span<const math_function> math_functions();

}  // namespace clgauge
