// OpenCL C's arithmetic types, and arrays of them seen as doubles.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clgauge {

enum class scalar_type { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

std::size_t size_of(scalar_type type);
std::string name_of(scalar_type type);
inline bool is_floating(scalar_type type) { return type >= scalar_type::f16; }
inline bool is_signed(scalar_type type) { return is_floating(type) || std::to_underlying(type) % 2 == 0; }

/// The integer type of 1, 2, 4 or 8 bytes.
scalar_type integer_type(std::size_t bytes, bool with_sign);

/// The names of all scalar types, for suggestions.
std::vector<std::string> scalar_type_names();

/// A scalar, or a vector such as float4.
struct value_type {
  scalar_type scalar = scalar_type::f32;
  std::size_t lanes = 1;

  /// A three-lane vector takes the room of four.
  [[nodiscard]] std::size_t stored_lanes() const { return lanes == 3 ? 4 : lanes; }
  /// Whether the scalar at `index` of an array is such a fourth lane, whose contents are undefined.
  [[nodiscard]] bool is_padding(std::size_t index) const { return lanes == 3 && index % 4 == 3; }
  bool operator==(const value_type&) const = default;
};

/// Reads "float", "uint4" or "unsigned char".
std::optional<value_type> parse_type(std::string_view name);
std::string name_of(value_type type);

struct array_view {
  scalar_type type = scalar_type::f32;
  std::span<const std::byte> bytes;
  double read_error = 0;  ///< in roundings, where reading converts an element

  [[nodiscard]] std::size_t size() const { return bytes.size() / size_of(type); }
};

/// The elements from `first` on, as doubles.
void load(array_view from, std::size_t first, std::span<double> to);
double load(array_view from, std::size_t index);

/// The NaN that stands for an index outside its array. Arithmetic keeps its bits, which tell it from a true NaN.
inline constexpr double outside_array = std::bit_cast<double>(0x7FFC'0DE0'0000'0000U);
inline bool is_outside_array(double value) {
  return std::bit_cast<std::uint64_t>(value) << 1U == std::bit_cast<std::uint64_t>(outside_array) << 1U;
}

/// The greatest finite value of a floating type.
double largest_of(scalar_type type);

/// The elements at `indices`, or `outside_array`.
void gather(array_view from, std::span<const double> indices, std::span<double> to);

/// Converts as C does: floating types round to nearest; integers drop the fraction, and wrap.
void store(std::span<const double> from, scalar_type type, std::byte* to);

/// `value` after a conversion to `type`.
double converted(double value, scalar_type type);

/// The low 64 bits of the whole part of `value`, in two's complement; 0 if it has more.
inline std::uint64_t low_bits(double value) {
  // Without branches, so that loops over it vectorise.
  const double as_signed = value >= 0x1p63 ? value - 0x1p64 : value;
  return static_cast<std::uint64_t>(
      static_cast<std::int64_t>(std::abs(as_signed) < 0x1p63 ? as_signed : (as_signed == -0x1p63 ? as_signed : 0)));
}

/// One element with all its digits.
std::string format_element(array_view from, std::size_t index);

}  // namespace clgauge
