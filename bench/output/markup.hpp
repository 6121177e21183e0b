// Text that stays text in Markdown, XML or CSV, whatever a driver or a user put into it.
#pragma once

#include "output/columns.hpp"

namespace clgauge::cli {

std::string markdown_text(std::string_view text);
/// Quoted, and not a formula to a spreadsheet.
std::string csv_text(std::string_view text);
/// The first line is the heading.
std::string markdown_table(const std::vector<cells>& lines);

struct junit_case {
  std::string name, text;
  bool failed = false;
  bool skipped = false;  ///< unless it failed
};

struct junit_suite {
  std::string name, text;
  std::vector<junit_case> cases;
};

std::string junit_xml(const std::vector<junit_suite>& suites);

}  // namespace clgauge::cli
