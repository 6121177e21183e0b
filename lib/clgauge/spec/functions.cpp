#include "clgauge/spec/functions.hpp"

#include <array>
#include <cmath>

#include "clgauge/base/vectorised.hpp"
#include "clgauge/spec/types.hpp"

namespace clgauge {
namespace {

using whole = math_function::whole;

template <typename Function>
constexpr math_function entry(std::string_view name, ulp_bounds ulps, whole result, Function /*unused*/) {
  constexpr bool unary = std::is_invocable_v<Function, double>;
  return {name, unary ? 1U : 2U, ulps, result,
          [](const double* x, [[maybe_unused]] const double* y, double* out, std::size_t count) {
            vectorised([=] {
              for (std::size_t at = 0; at < count; ++at) {
                if constexpr (unary) {
                  out[at] = static_cast<double>(Function{}(x[at]));
                } else {
                  out[at] = static_cast<double>(Function{}(x[at], y[at]));
                }
              }
            });
          }};
}

template <typename Function>
constexpr math_function real(std::string_view name, ulp_bounds ulps, Function function) {
  return entry(name, ulps, whole::never, function);
}

/// An index outside its array must not turn into a plausible number on the way out.
template <typename Function>
constexpr math_function exact(std::string_view name, whole result, Function /*unused*/) {
  return entry(name, {}, result, [](double x, double y) {
    return is_outside_array(x) || is_outside_array(y) ? outside_array : static_cast<double>(Function{}(x, y));
  });
}

std::int64_t bits(double value) { return static_cast<std::int64_t>(low_bits(value)); }

double truth(double value) { return is_outside_array(value) ? value : (value != 0 ? 1 : 0); }

double modulo(double x, double y) {
  // std::fmod takes time in proportion to the quotient's exponent.
  const bool integers = y > 0 && static_cast<double>(bits(x)) == x && static_cast<double>(bits(y)) == y && y < 0x1p63;
  return integers ? static_cast<double>(bits(x) % bits(y)) : std::fmod(x, y);
}

// clang-format off
constexpr std::array table{
    entry("-", {}, whole::if_operands_are, [](double x) { return -x; }),
    entry("*", {0.5, 0.5, 0.5}, whole::if_operands_are, [](double x, double y) { return x * y; }),
    real("/", {2.5, 0.5, 1}, [](double x, double y) { return x / y; }),
    entry("%", {}, whole::if_operands_are, [](double x, double y) { return modulo(x, y); }),
    entry("!", {}, whole::always, [](double x) { return is_outside_array(x) ? x : (x == 0 ? 1.0 : 0.0); }),
    // As in C, the right side does not matter once the left has decided: i > 0 && x[i - 1] > 0.
    entry("&&", {}, whole::always, [](double x, double y) { return x == 0 ? 0 : truth(x) * truth(y); }),
    entry("||", {}, whole::always, [](double x, double y) { return truth(x != 0 ? x : y); }),
    exact("<", whole::always, [](double x, double y) { return x < y; }),
    exact("<=", whole::always, [](double x, double y) { return x <= y; }),
    exact(">", whole::always, [](double x, double y) { return x > y; }),
    exact(">=", whole::always, [](double x, double y) { return x >= y; }),
    exact("==", whole::always, [](double x, double y) { return x == y; }),
    exact("!=", whole::always, [](double x, double y) { return x != y; }),
    exact("&", whole::always, [](double x, double y) { return bits(x) & bits(y); }),
    exact("|", whole::always, [](double x, double y) { return bits(x) | bits(y); }),
    exact("xor", whole::always, [](double x, double y) { return bits(x) ^ bits(y); }),
    exact("<<", whole::always, [](double x, double y) { return std::trunc(x) * std::exp2(std::trunc(y)); }),
    exact(">>", whole::always, [](double x, double y) { return std::floor(x / std::exp2(std::trunc(y))); }),
    exact("min", whole::if_operands_are, [](double x, double y) { return x < y || std::isnan(y) ? x : y; }),
    exact("max", whole::if_operands_are, [](double x, double y) { return x > y || std::isnan(y) ? x : y; }),
    entry("round_up", {}, whole::if_operands_are, [](double x, double y) { return std::ceil(x / y) * y; }),
    entry("abs", {}, whole::if_operands_are, [](double x) { return std::abs(x); }),
    entry("fabs", {}, whole::if_operands_are, [](double x) { return std::abs(x); }),
    entry("floor", {}, whole::always, [](double x) { return std::floor(x); }),
    entry("ceil", {}, whole::always, [](double x) { return std::ceil(x); }),
    entry("trunc", {}, whole::always, [](double x) { return std::trunc(x); }),
    entry("round", {}, whole::always, [](double x) { return std::round(x); }),
    real("float", {0.5, 0.5, 0.5}, [](double x) { return static_cast<float>(x); }),
    real("sqrt", {3, 0.5, 1.5}, [](double x) { return std::sqrt(x); }),
    real("rsqrt", {2, 2, 1}, [](double x) { return 1 / std::sqrt(x); }),
    real("cbrt", {2, 2, 2}, [](double x) { return std::cbrt(x); }),
    real("exp", {3, 3, 2}, [](double x) { return std::exp(x); }),
    real("exp2", {3, 3, 2}, [](double x) { return std::exp2(x); }),
    real("log", {3, 3, 2}, [](double x) { return std::log(x); }),
    real("log2", {3, 3, 2}, [](double x) { return std::log2(x); }),
    real("log10", {3, 3, 2}, [](double x) { return std::log10(x); }),
    real("sin", {4, 4, 2}, [](double x) { return std::sin(x); }),
    real("cos", {4, 4, 2}, [](double x) { return std::cos(x); }),
    real("tan", {5, 5, 2.5}, [](double x) { return std::tan(x); }),
    real("asin", {4, 4, 2}, [](double x) { return std::asin(x); }),
    real("acos", {4, 4, 2}, [](double x) { return std::acos(x); }),
    real("atan", {5, 5, 2}, [](double x) { return std::atan(x); }),
    real("sinh", {4, 4, 2}, [](double x) { return std::sinh(x); }),
    real("cosh", {4, 4, 2}, [](double x) { return std::cosh(x); }),
    real("tanh", {5, 5, 2}, [](double x) { return std::tanh(x); }),
    real("erf", {16, 16, 4}, [](double x) { return std::erf(x); }),
    real("atan2", {6, 6, 2}, [](double x, double y) { return std::atan2(x, y); }),
    real("hypot", {4, 4, 2}, [](double x, double y) { return std::hypot(x, y); }),
    real("pow", {16, 16, 4}, [](double x, double y) { return std::pow(x, y); }),
};
// clang-format on

}  // namespace

std::span<const math_function> math_functions() { return table; }

}  // namespace clgauge
