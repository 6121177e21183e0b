#include "output/markup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "clgauge/base/text.hpp"

namespace clgauge::cli {

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~$@#:").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string markdown_table(const std::vector<cells>& lines) {
  std::string text;
  for (const auto& line : lines) {
    for (const auto& cell : line) text += "| " + markdown_text(cell) + " ";
    text += "|\n";
    if (&line == &lines.front()) text += fmt::format("|{}\n", fmt::join(cells(line.size(), " --- |"), ""));
  }
  return text;
}

std::string xml_text(std::string_view text) {
  const std::map<char, std::string_view> entities{{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char letter : printable(text))
    escaped += entities.contains(letter) ? entities.at(letter) : std::string_view(&letter, 1);
  return escaped;
}

}  // namespace clgauge::cli
