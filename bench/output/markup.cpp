#include "output/markup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <map>
#include <sstream>

#include "clgauge/base/text.hpp"

namespace clgauge::cli {
namespace {

std::string xml_text(std::string_view text) {
  const std::map<char, std::string_view> entities{{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char letter : printable(text, "\n"))
    escaped += entities.contains(letter) ? entities.at(letter) : std::string_view(&letter, 1);
  return escaped;
}

}  // namespace

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~$@#:").contains(letter)) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string csv_text(std::string_view text) {
  const auto plain = trimmed(printable(text));
  std::ostringstream out;
  out << std::quoted(plain.find_first_of("=+-@") == 0 ? "'" + plain : plain, '"', '"');
  return out.str();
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

// GitLab shows a failure's body, and other services its message.
std::string junit_xml(const std::vector<junit_suite>& suites) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clgauge\">\n";
  for (const auto& suite : suites) {
    std::string cases;
    std::map<std::string_view, int> counts;
    for (const auto& each : suite.cases) {
      const std::string_view tag = each.failed ? "failure" : (each.skipped ? "skipped" : "system-out");
      const auto message = fmt::format(" message=\"{}\"", xml_text(each.text.substr(0, each.text.find('\n'))));
      ++counts[tag];
      cases += fmt::format("    <testcase classname=\"{0}\" name=\"{1}\"><{2}{3}>{4}</{2}></testcase>\n",
                           xml_text(suite.name), xml_text(each.name), tag, tag == "system-out" ? "" : message,
                           xml_text(each.text));
    }
    text += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\">\n{}    <system-out>{}</system-out>\n"
        "  </testsuite>\n",
        xml_text(suite.name), suite.cases.size(), counts["failure"], counts["skipped"], cases, xml_text(suite.text));
  }
  return text + "</testsuites>\n";
}

}  // namespace clgauge::cli
