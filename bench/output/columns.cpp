#include "output/columns.hpp"

#include <algorithm>

#include "clgauge/base/text.hpp"

namespace clgauge::cli {

std::size_t letters(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

std::string align_columns(const std::vector<cells>& lines, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& line : lines) {
    for (std::size_t at = 0; at + 1 < line.size(); ++at) widths.at(at) = std::max(widths.at(at), letters(line[at]));
  }
  std::string text;
  for (const auto& line : lines) {
    std::string joined;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const std::string padding(at + 1 < line.size() ? widths[at] - letters(line[at]) : 0, ' ');
      joined += (alignment[at] == 'r' ? padding + line[at] : line[at] + padding) + "  ";
    }
    text += printable(joined.substr(0, joined.find_last_not_of(' ') + 1)) + '\n';
  }
  return text;
}

std::string indented(std::string_view text, std::string_view margin) {
  std::string result;
  for (const auto& line : split(text, '\n')) result += std::string(margin) + printable(line, "\t") + '\n';
  return result;
}

}  // namespace clgauge::cli
