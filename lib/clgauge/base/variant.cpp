#include "clgauge/base/variant.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// A fraction keeps its point, so that 2.0 is no integer to the compiler.
std::string text_of(const macro_value& value) {
  if (const auto* fraction = std::get_if<double>(&value)) return fmt::format("{:#}", *fraction);
  return std::visit([](const auto& other) { return fmt::format("{}", other); }, value);
}

}  // namespace

std::optional<double> number_of(const macro_value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* fraction = std::get_if<double>(&value)) return *fraction;
  const auto& text = std::get<std::string>(value);
  const auto* end = text.data() + text.size();
  double number = 0;
  const auto read = std::from_chars(text.data(), end, number);
  // To the compiler, 010 is 8.
  const auto digits = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
  const bool octal = digits.size() > 1 && digits.starts_with('0') && !digits.contains('.');
  return read.ec == std::errc() && read.ptr == end && std::isfinite(number) && !octal ? std::optional(number)
                                                                                      : std::nullopt;
}

std::string to_string(const variant& chosen) {
  std::string text;
  for (const auto& [name, value] : chosen.macros) text += fmt::format("{}={} ", name, text_of(value));
  if (!chosen.local.empty()) text += fmt::format("local={}", fmt::join(chosen.local, "x"));
  return trimmed(text);
}

std::string macro_options(const variant& chosen) {
  std::string text;
  for (const auto& [name, value] : chosen.macros) text += fmt::format("-D{}={} ", name, text_of(value));
  return trimmed(text);
}

}  // namespace clgauge
