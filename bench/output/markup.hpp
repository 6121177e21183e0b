// Text that stays text in Markdown or XML, whatever a driver or a user put into it.
#pragma once

#include "output/columns.hpp"

namespace clgauge::cli {

std::string markdown_text(std::string_view text);
/// The first line is the heading.
std::string markdown_table(const std::vector<cells>& lines);

std::string xml_text(std::string_view text);

}  // namespace clgauge::cli
