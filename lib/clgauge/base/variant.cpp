#include "clgauge/base/variant.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/base/text.hpp"

namespace clgauge {

std::string to_string(const variant& chosen) {
  std::string text;
  for (const auto& [name, value] : chosen.macros) text += fmt::format("{}={} ", name, value);
  if (!chosen.local.empty()) text += fmt::format("local={}", fmt::join(chosen.local, "x"));
  return trimmed(text);
}

std::string macro_options(const variant& chosen) {
  std::string text;
  for (const auto& [name, value] : chosen.macros) text += fmt::format("-D{}={} ", name, value);
  return trimmed(text);
}

}  // namespace clgauge
