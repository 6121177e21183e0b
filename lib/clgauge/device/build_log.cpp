#include "clgauge/device/build_log.hpp"

#include <fmt/format.h>

#include <charconv>
#include <iomanip>
#include <sstream>
#include <vector>

namespace clgauge {
namespace {

/// "file:line" for each line of the source.
std::vector<std::string> places_of(const std::string& source) {
  std::vector<std::string> places;
  std::istringstream lines(source);
  std::string file = "<define>";
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line);) {
    places.push_back(fmt::format("{}:{}", file, number++));
    if (line.starts_with("#line ")) std::istringstream(line.substr(6)) >> number >> std::quoted(file);
  }
  return places;
}

}  // namespace

std::string relocate(const std::string& log, const std::string& source) {
  constexpr std::string_view anonymous = "<kernel>:";
  const auto places = places_of(source);
  std::istringstream lines(log);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    std::size_t number = 0;
    if (line.starts_with(anonymous)) {
      const auto* rest = std::from_chars(line.c_str() + anonymous.size(), line.c_str() + line.size(), number).ptr;
      if (number > 0 && number <= places.size()) line = places[number - 1] + rest;
    }
    result += (result.empty() ? "" : "\n") + line;
  }
  return result;
}

}  // namespace clgauge
