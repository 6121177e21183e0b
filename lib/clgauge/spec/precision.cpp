#include "clgauge/spec/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>

namespace clgauge {

precision precision::of(scalar_type type, bool loose) {
  // The slack covers the reference's own rounding, which for double is as large as the device's.
  const double scale = (loose ? 2 : 1) * (1 + 0x1p-20);
  if (type == scalar_type::f16) return {0x1p-11 * scale, 0x1p-14, type};
  if (type == scalar_type::f32) return {0x1p-24 * scale, FLT_MIN, type};
  if (type == scalar_type::f64) return {0x1p-52 * scale, DBL_MIN, type};
  return {};
}

precision precision::of_output(scalar_type type, const array_table& inputs, bool loose) {
  if (is_floating(type)) return of(type, loose);
  const auto has = [&](scalar_type wanted) {
    return std::ranges::any_of(inputs, [&](const auto& input) { return input.second.type == wanted; });
  };
  auto inner = of(has(scalar_type::f64) && !has(scalar_type::f32) ? scalar_type::f64 : scalar_type::f32, loose);
  inner.to_integer = true;
  return inner;
}

void require_meaningful_sum(const expression& source, double additions, precision arithmetic) {
  if (additions * arithmetic.roundoff > 0.01) {
    source.fail(
        fmt::format("{:.0f} additions in a row may be {:.0f}% off in this type, which would let wrong results pass; "
                    "use expect = {{ sum = ..., depth = ... }} for a reduction, or set a tolerance",
                    additions, additions * arithmetic.roundoff * 100));
  }
}

}  // namespace clgauge
