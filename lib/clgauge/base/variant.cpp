#include "clgauge/base/variant.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  const auto* fraction = std::get_if<double>(&value);
  return fraction != nullptr ? std::optional(*fraction) : std::nullopt;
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
