#include "clgauge/spec/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "clgauge/base/vectorised.hpp"

namespace clgauge {
namespace {

constexpr std::array<std::string_view, 11> names{"char", "uchar", "short", "ushort", "int",   "uint",
                                                 "long", "ulong", "half",  "float",  "double"};

/// IEEE 754 binary16, which C++20 lacks.
struct half {
  half() = default;
  explicit half(double value) {
    const double size = std::min(std::abs(value), 65520.0);  // from there on it rounds to infinity
    const auto exponent = std::max<std::uint64_t>(std::bit_cast<std::uint64_t>(size) >> 52U, 1023 - 14);
    // Adding this power of two rounds to the half's last place, and leaves the significand in the low bits. Its leading
    // 1 carries into the exponent field, which also makes subnormals come out right.
    const auto significand =
        std::bit_cast<std::uint64_t>(size + std::bit_cast<double>((exponent + 42) << 52U)) & 0xFFFU;
    bits = static_cast<std::uint16_t>(std::isnan(value) ? 0x7E00 : (exponent - (1023 - 14)) * 1024 + significand);
    bits |= std::bit_cast<std::uint64_t>(value) >> 48U & 0x8000U;
  }

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double special = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    const double size =
        exponent == 31
            ? special
            : (exponent == 0 ? fraction : (fraction + 1024) * static_cast<double>(1 << (exponent - 1))) * 0x1p-24;
    return bits >= 0x8000 ? -size : size;
  }

  std::uint16_t bits;
};

/// Calls `action` with a zero of the C++ type that stands for `type`.
template <typename Action>
auto with_type(scalar_type type, Action action) {
  switch (type) {
    case scalar_type::i8:
      return action(std::int8_t{});
    case scalar_type::u8:
      return action(std::uint8_t{});
    case scalar_type::i16:
      return action(std::int16_t{});
    case scalar_type::u16:
      return action(std::uint16_t{});
    case scalar_type::i32:
      return action(std::int32_t{});
    case scalar_type::u32:
      return action(std::uint32_t{});
    case scalar_type::i64:
      return action(std::int64_t{});
    case scalar_type::u64:
      return action(std::uint64_t{});
    case scalar_type::f16:
      return action(half{});
    case scalar_type::f32:
      return action(float{});
    case scalar_type::f64:
      break;
  }
  return action(double{});
}

template <typename T>
T element(const std::byte* bytes, std::size_t index) {
  T value;
  std::memcpy(&value, bytes + index * sizeof value, sizeof value);
  return value;
}

template <typename T>
T convert(double value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(low_bits(value));
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace

std::size_t size_of(scalar_type type) {
  return with_type(type, [](auto zero) { return sizeof zero; });
}

std::string name_of(scalar_type type) { return std::string(names.at(std::to_underlying(type))); }

scalar_type integer_type(std::size_t bytes, bool with_sign) {
  return static_cast<scalar_type>(2 * std::countr_zero(bytes) + (with_sign ? 0 : 1));
}

std::vector<std::string> scalar_type_names() { return {names.begin(), names.end()}; }

std::string name_of(value_type type) {
  return name_of(type.scalar) + (type.lanes > 1 ? std::to_string(type.lanes) : "");
}

std::optional<value_type> parse_type(std::string_view name) {
  constexpr std::string_view spelt_out = "unsigned ";
  const auto wanted =
      name.starts_with(spelt_out) ? fmt::format("u{}", name.substr(spelt_out.size())) : std::string(name);
  for (std::size_t scalar = 0; scalar < names.size(); ++scalar) {
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      const value_type type{static_cast<scalar_type>(scalar), lanes};
      if (name_of(type) == wanted) return type;
    }
  }
  return std::nullopt;
}

void load(array_view from, std::size_t first, std::span<double> to) {
  with_type(from.type, [=]<typename T>(T) {
    vectorised([bytes = from.bytes.data() + first * sizeof(T), out = to.data(), count = to.size()] {
      for (std::size_t at = 0; at < count; ++at) out[at] = static_cast<double>(element<T>(bytes, at));
    });
  });
}

double load(array_view from, std::size_t index) {
  double value = 0;
  load(from, index, {&value, 1});
  return value;
}

double largest_of(scalar_type type) {
  return type == scalar_type::f16 ? 65504 : (type == scalar_type::f32 ? FLT_MAX : DBL_MAX);
}

void gather(array_view from, std::span<const double> indices, std::span<double> to) {
  const auto size = static_cast<double>(from.size());
  with_type(from.type, [=]<typename T>(T) {
    for (std::size_t at = 0; at < indices.size(); ++at) {
      const double index = indices[at];
      to[at] = index >= 0 && index < size
                   ? static_cast<double>(element<T>(from.bytes.data(), static_cast<std::int64_t>(index)))
                   : outside_array;
    }
  });
}

void store(std::span<const double> from, scalar_type type, std::byte* to) {
  with_type(type, [=]<typename T>(T) {
    vectorised([=] {
      const auto values = from;
      auto* out = to;
      for (std::size_t at = 0; at < values.size(); ++at) {
        const auto value = convert<T>(values[at]);
        std::memcpy(out + at * sizeof value, &value, sizeof value);
      }
    });
  });
}

double converted(double value, scalar_type type) {
  return with_type(type, [&]<typename T>(T) {
    const auto stored = convert<T>(value);
    return load({type, std::as_bytes(std::span(&stored, 1))}, 0);
  });
}

std::string format_element(array_view from, std::size_t index) {
  return with_type(from.type, [&]<typename T>(T) {
    const auto value = element<T>(from.bytes.data(), index);
    if constexpr (std::is_same_v<T, half>) {
      return fmt::format("{:.5g}", static_cast<double>(value));
    } else {
      return fmt::format("{}", +value);
    }
  });
}

}  // namespace clgauge
