#include "clgauge/base/pattern.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"

namespace clgauge {

std::regex row_pattern(const std::string& text) {
  constexpr std::size_t max_length = 2000;
  if (text.size() > max_length)
    throw input_error(fmt::format("a pattern is over the limit of {} characters", max_length));
  try {
    return std::regex(text);
  } catch (const std::regex_error& error) {
    throw input_error(fmt::format("'{}' is not a regular expression: {}", text, error.what()));
  }
}

}  // namespace clgauge
