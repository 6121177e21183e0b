#include "verdict_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "clgauge/base/error.hpp"
#include "clgauge/base/files.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/results/json.hpp"
#include "columns.hpp"

namespace clgauge::cli {
namespace {

std::string format_of(const std::filesystem::path& path) {
  const std::map<std::string, std::string> formats{
      {".txt", "text"}, {".md", "markdown"}, {".json", "json"}, {".xml", "junit"}};
  const auto found = formats.find(lower_case(path.extension().string()));
  if (found == formats.end())
    throw input_error(
        fmt::format("--out {}: the name says the format, and must end in .txt, .md, .json or .xml", path.string()));
  return found->second;
}

template <typename Render>
exit_code publish(const gate_options& given, Render render) {
  const auto shown = print(render(given.format));
  for (const auto& path : given.out) replace_file(path, render(format_of(path)));
  return shown;
}

std::string change_text(double ratio) {
  return ratio < 10 ? fmt::format("{:+.1f}%", (ratio - 1) * 100) : fmt::format("{:.0f}x", ratio);
}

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

std::string xml_text(const std::string& text) {
  const std::map<char, std::string_view> entities{{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char letter : printable(text))
    escaped += entities.contains(letter) ? entities.at(letter) : std::string_view(&letter, 1);
  return escaped;
}

cells cells_of(const row_verdict& row) {
  const auto note = row.note.substr(0, row.note.find('\n'));
  if (!row.judged) return {row.name, row.word, "", "", "", "", note};
  const auto& [low, high] = row.judged->range;
  return {row.name,
          row.word,
          format_nanoseconds(row.base_time),
          format_nanoseconds(row.new_time),
          change_text(row.judged->ratio),
          fmt::format("{} to {}", change_text(low), change_text(high)),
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

void require_report_files(const gate_options& given) {
  for (const auto& path : given.out) {
    format_of(path);
    require_writable(path);
  }
}

exit_code report_verdicts(std::span<const comparison> devices, const gate_options& given) {
  const std::map<std::string, decltype(&as_text)> renderers{
      {"text", as_text}, {"markdown", as_markdown}, {"json", as_json}, {"junit", as_junit}};
  return std::max(
      publish(given, [&](const std::string& format) { return renderers.at(format)(devices, given.strict); }),
      passes(devices, given.strict) ? exit_code::fine : exit_code::bad_result);
}

exit_code report_changes(const std::vector<row_change>& changes, std::size_t runs, const gate_options& given) {
  std::vector<cells> lines{{"device", "date", "label", "row", "before", "after", "change", "notes"}};
  json entries = json::array();
  for (const auto& each : changes) {
    lines.push_back({each.device, each.date, each.label, each.name, format_nanoseconds(each.before),
                     format_nanoseconds(each.after), change_text(each.after / each.before), each.note});
    entries.push_back({{"device", each.device},
                       {"name", each.name},
                       {"date", each.date},
                       {"label", each.label},
                       {"before", each.before},
                       {"after", each.after},
                       {"ratio", each.after / each.before},
                       {"note", each.note}});
  }
  const auto closing = fmt::format("{} change{} in {} run{}.\n", changes.size(), changes.size() == 1 ? "" : "s", runs,
                                   runs == 1 ? "" : "s");
  const auto render = [&](const std::string& format) {
    if (format == "json") return dump({{"clgauge_changes", 1}, {"runs", runs}, {"changes", entries}}, 1) + "\n";
    if (format == "junit") throw input_error("history passes and fails nothing, so it has no JUnit report");
    return changes.empty()
               ? closing
               : (format == "text" ? align_columns(lines, "llllrrrl") : markdown_table(lines)) + "\n" + closing;
  };
  return publish(given, render);
}

}  // namespace clgauge::cli
