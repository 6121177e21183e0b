#include "verdict_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "clgauge/base/text.hpp"
#include "clgauge/results/json.hpp"
#include "markup.hpp"
#include "publish.hpp"

namespace clgauge::cli {
namespace {

cells cells_of(const row_verdict& row) {
  const auto note = row.note.substr(0, row.note.find('\n'));
  if (!row.judged) return {row.name, row.word, "", "", "", "", note};
  const auto& [low, high] = row.judged->range;
  return {row.name,
          row.word,
          format_nanoseconds(row.base_time),
          format_nanoseconds(row.new_time),
          format_change(row.judged->ratio),
          fmt::format("{} to {}", format_change(low), format_change(high)),
          note};
}

template <typename Wanted>
std::vector<cells> lines_of(const comparison& device, Wanted wanted) {
  std::vector<cells> lines{{"row", "verdict", "base", "new", "change", "interval", "notes"}};
  for (const auto& row : device.rows) {
    if (wanted(row)) lines.push_back(cells_of(row));
  }
  return lines;
}

std::string conclusion(std::span<const comparison> devices, bool strict) {
  std::map<std::string, int> counts;
  for (const auto& device : devices) {
    for (const auto& row : device.rows) ++counts[row.word];
  }
  cells parts;
  for (const auto& [word, count] : counts) parts.push_back(fmt::format("{} {}", count, word));
  if (!std::ranges::all_of(devices, &comparison::complete)) parts.emplace_back("and a run was incomplete");
  return fmt::format("{}: {}.", passes(devices, strict) ? "Passed" : "Failed", fmt::join(parts, ", "));
}

std::string as_text(std::span<const comparison> devices, bool strict) {
  std::string text;
  for (const auto& device : devices) {
    text += printable(device.device) + "\n";
    for (const auto& difference : device.differences) text += "  " + printable(difference) + "\n";
    text += "\n" + align_columns(lines_of(device, [](const row_verdict&) { return true; }), "llrrrrl") + "\n";
  }
  return text + conclusion(devices, strict) + "\n";
}

/// For a pull request: what changed stands out, and the rest is folded away.
std::string as_markdown(std::span<const comparison> devices, bool strict) {
  auto text = fmt::format("**clgauge: {}**\n", conclusion(devices, strict));
  const auto notable = [&](const row_verdict& row) {
    return fails(row, strict) || (row.word != "same" && row.word != "inconclusive");
  };
  for (const auto& device : devices) {
    text += fmt::format("\n### {}\n", markdown_text(device.device));
    for (const auto& difference : device.differences) text += fmt::format("\n- {}\n", markdown_text(difference));
    if (const auto lines = lines_of(device, notable); lines.size() > 1) text += "\n" + markdown_table(lines);
    if (const auto lines = lines_of(device, std::not_fn(notable)); lines.size() > 1) {
      text += fmt::format("\n<details><summary>Rows without a clear change: {}</summary>\n\n{}\n</details>\n",
                          lines.size() - 1, markdown_table(lines));
    }
  }
  return text;
}

std::string as_json(std::span<const comparison> devices, bool strict) {
  json all = json::array();
  for (const auto& device : devices) {
    json rows = json::array();
    for (const auto& row : device.rows) {
      json entry{{"name", row.name}, {"verdict", row.word}, {"fails", fails(row, strict)}, {"note", row.note}};
      if (const auto& found = row.judged) {
        entry.update({{"ratio", found->ratio},
                      {"interval", {found->range.low, found->range.high}},
                      {"base_time", row.base_time},
                      {"new_time", row.new_time},
                      {"threshold", row.threshold},
                      {"processes", row.units}});
      }
      rows.push_back(std::move(entry));
    }
    all.push_back({{"device", device.device},
                   {"differences", device.differences},
                   {"complete", device.complete},
                   {"rows", rows}});
  }
  return dump({{"clgauge_verdicts", 1}, {"passed", passes(devices, strict)}, {"devices", all}}, 1) + "\n";
}

std::string as_junit(std::span<const comparison> devices, bool strict) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clgauge\">\n";
  for (const auto& device : devices) {
    auto rows = device.rows;
    if (!device.complete) rows.push_back({"the run is complete", "incomplete", true});
    std::string cases;
    int failures = 0, skipped = 0;
    for (const auto& row : rows) {
      const auto line = cells_of(row);
      const auto message = xml_text(
          trimmed(fmt::format("{} {} {} {}", row.word, line[4], row.judged ? "(" + line[5] + ")" : "", row.note)));
      auto inside = fmt::format("<system-out>{}</system-out>", message);
      if (fails(row, strict) || row.word == "inconclusive") {
        inside = fmt::format("<{} message=\"{}\"/>", fails(row, strict) ? "failure" : "skipped", message);
        ++(fails(row, strict) ? failures : skipped);
      }
      cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", xml_text(device.device),
                           xml_text(row.name), inside);
    }
    text += fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
                        xml_text(device.device), rows.size(), failures, skipped, cases);
  }
  return text + "</testsuites>\n";
}

}  // namespace

exit_code report_verdicts(std::span<const comparison> devices, const gate_options& given) {
  const std::map<report_format, decltype(&as_text)> renderers{{report_format::text, as_text},
                                                              {report_format::markdown, as_markdown},
                                                              {report_format::json, as_json},
                                                              {report_format::junit, as_junit}};
  const auto shown = publish(given, [&](report_format format) { return renderers.at(format)(devices, given.strict); });
  return std::max(shown, passes(devices, given.strict) ? exit_code::fine : exit_code::bad_result);
}

}  // namespace clgauge::cli
