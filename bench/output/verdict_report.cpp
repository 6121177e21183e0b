#include "output/verdict_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "clgauge/base/text.hpp"
#include "clgauge/results/json.hpp"
#include "output/markup.hpp"
#include "output/publish.hpp"

namespace clgauge::cli {
namespace {

std::string range_text(const judgement& found) {
  return fmt::format("{} to {}", format_change(found.range.low), format_change(found.range.high));
}

cells cells_of(const row_verdict& row) {
  const auto note = row.note.substr(0, row.note.find('\n'));
  if (!row.judged) return {row.name, name_of(row.kind), "", "", "", "", note};
  return {row.name,
          name_of(row.kind),
          format_nanoseconds(row.base_time),
          format_nanoseconds(row.new_time),
          format_change(row.judged->ratio),
          range_text(*row.judged),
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
    for (const auto& row : device.rows) ++counts[name_of(row.kind)];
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
    return fails(row, strict) || (!row.is(verdict::same) && !row.is(verdict::inconclusive));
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
      json entry{{"name", row.name}, {"verdict", name_of(row.kind)}, {"fails", fails(row, strict)}, {"note", row.note}};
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

std::string junit_message(const row_verdict& row) {
  const auto change =
      row.judged ? fmt::format("{} ({})", format_change(row.judged->ratio), range_text(*row.judged)) : " ";
  return xml_text(trimmed(fmt::format("{} {} {}", name_of(row.kind), change, row.note)));
}

std::string junit_suite(const comparison& device, bool strict) {
  std::string cases;
  int tests = 0, failures = 0, skipped = 0;
  const auto add = [&](std::string_view name, const std::string& message, bool failed, bool open) {
    auto inside = fmt::format("<system-out>{}</system-out>", message);
    if (failed || open) {
      inside = fmt::format("<{} message=\"{}\"/>", failed ? "failure" : "skipped", message);
      ++(failed ? failures : skipped);
    }
    ++tests;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", xml_text(device.device),
                         xml_text(name), inside);
  };
  for (const auto& row : device.rows)
    add(row.name, junit_message(row), fails(row, strict), row.is(verdict::inconclusive));
  if (!device.complete) add("the run is complete", "incomplete", true, false);
  return fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\">\n{}  </testsuite>\n",
                     xml_text(device.device), tests, failures, skipped, cases);
}

std::string as_junit(std::span<const comparison> devices, bool strict) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clgauge\">\n";
  for (const auto& device : devices) text += junit_suite(device, strict);
  return text + "</testsuites>\n";
}

std::string render(std::span<const comparison> devices, bool strict, report_format format) {
  const std::map<report_format, decltype(&as_text)> renderers{{report_format::text, as_text},
                                                              {report_format::markdown, as_markdown},
                                                              {report_format::json, as_json},
                                                              {report_format::junit, as_junit}};
  return renderers.at(format)(devices, strict);
}

}  // namespace

void checkpoint_verdicts(const comparison& device, const gate_options& given) {
  publish_draft(given, [&](report_format format) { return render({&device, 1}, given.strict, format); });
}

exit_code report_verdicts(std::span<const comparison> devices, const gate_options& given) {
  const auto shown = publish(given, [&](report_format format) { return render(devices, given.strict, format); });
  return std::max(shown, passes(devices, given.strict) ? exit_code::fine : exit_code::bad_result);
}

}  // namespace clgauge::cli
