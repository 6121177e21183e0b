// The operators and functions of the expression language, with the error that OpenCL allows each of them.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace clgauge {

struct math_function {
  /// When the result is a whole number, which a device computes without error.
  enum class whole { never, always, if_operands_are };

  std::string_view name;
  std::size_t arity;
  /// The specification's bound, in units of the last place; 0.5 is correctly rounded.
  double ulps;
  whole result;
  /// out[k] = f(x[k], y[k]); a function of one operand ignores y.
  void (*apply)(const double* x, const double* y, double* out, std::size_t count);
};

std::span<const math_function> math_functions();

}  // namespace clgauge
