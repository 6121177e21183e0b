#include "output/verdict_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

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
  const auto figure = [&](double value) { return format_cost(value, row.in_joules); };
  return {row.name,
          name_of(row.kind),
          figure(row.base_time),
          figure(row.new_time),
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

/// The rows' errors that are too long for a table, each once, under the name of its first row.
std::vector<std::pair<std::string, std::string>> long_errors(const comparison& device) {
  std::vector<std::pair<std::string, std::string>> errors;
  std::set<std::string_view> seen;
  for (const auto& row : device.rows) {
    if (row.note.contains('\n') && seen.insert(row.note).second) errors.emplace_back(row.name, row.note);
  }
  return errors;
}

std::string outcome_word(gate_outcome outcome) {
  constexpr std::array words{"Passed", "Failed", "Undecided"};
  return words.at(std::to_underlying(outcome));
}

class verdict_report {
 public:
  verdict_report(std::span<const comparison> devices, std::string no_base, const gate_rules& rules)
      : summary(summary_of(devices, rules)), devices_(devices), no_base_(std::move(no_base)), rules_(rules) {}

  std::string operator()(report_format format) const {
    if (format == report_format::text) return as_text();
    if (format == report_format::markdown) return as_markdown();
    return format == report_format::json ? as_json() : as_junit();
  }

  const gate_summary summary;

 private:
  [[nodiscard]] std::string conclusion() const {
    std::map<std::string, int> counts;
    for (const auto& device : devices_) {
      for (const auto& row : device.rows) ++counts[name_of(row.kind)];
    }
    cells tally, parts;
    for (const auto& [word, count] : counts) tally.push_back(fmt::format("{} {}", count, word));
    if (!tally.empty()) parts.push_back(fmt::format("{}", fmt::join(tally, ", ")));
    if (!summary.cause.empty())
      parts.insert(summary.outcome == gate_outcome::failed ? parts.end() : parts.begin(), summary.cause);
    if (!std::ranges::all_of(devices_, &comparison::checked)) parts.emplace_back(not_checked);
    return fmt::format("{}: {}.", outcome_word(summary.outcome), fmt::join(parts, "; "));
  }

  /// What the gate could see, or why it could see nothing.
  [[nodiscard]] std::string insight() const {
    if (summary.compared == 0) return no_base_.empty() ? "" : "The base is unusable: " + no_base_;
    cells levels;
    for (const auto& [ratio, rows] : summary.catches) {
      const auto change = ratio < 10 ? fmt::format("{:.0f}%", (ratio - 1) * 100) : format_change(ratio);
      levels.push_back(fmt::format("{} or more on {} of {}", change, rows, counted(summary.compared, "row")));
    }
    return fmt::format("It would have caught {}. The geometric mean of the changes is {}.",
                       levels.empty() ? "no slowdown on most rows" : fmt::format("{}", fmt::join(levels, ", and ")),
                       format_change(summary.mean_ratio));
  }

  [[nodiscard]] std::string as_text() const {
    auto text = summary.outcome == gate_outcome::passed && summary.cause.empty() ? "" : conclusion() + "\n\n";
    for (const auto& device : devices_) {
      text += printable(device.device) + "\n";
      for (const auto& difference : device.differences) text += "  " + printable(difference) + "\n";
      text += "\n" + align_columns(lines_of(device, [](const row_verdict&) { return true; }), "llrrrrl") + "\n";
      for (const auto& [row, error] : long_errors(device))
        text += printable(row) + "\n" + indented(error, "    ") + "\n";
    }
    return text + (insight().empty() ? "" : indented(insight(), "")) + conclusion() + "\n";
  }

  /// For a pull request: what changed stands out, and the rest is folded away.
  [[nodiscard]] std::string as_markdown() const {
    auto text = fmt::format("**clgauge: {}**\n\n{}\n", conclusion(), markdown_text(insight()));
    const auto notable = [&](const row_verdict& row) {
      return fails(row, rules_) || (!row.is(verdict::same) && !row.is(verdict::inconclusive));
    };
    for (const auto& device : devices_) {
      text += fmt::format("\n### {}\n", markdown_text(device.device));
      for (const auto& difference : device.differences) text += fmt::format("\n- {}\n", markdown_text(difference));
      if (const auto lines = lines_of(device, notable); lines.size() > 1) text += "\n" + markdown_table(lines);
      for (const auto& [row, error] : long_errors(device))
        text += fmt::format("\n**{}**\n\n{}", markdown_text(row), indented(error, "    "));
      if (const auto lines = lines_of(device, std::not_fn(notable)); lines.size() > 1) {
        text += fmt::format("\n<details><summary>Rows without a clear change: {}</summary>\n\n{}\n</details>\n",
                            lines.size() - 1, markdown_table(lines));
      }
    }
    return text;
  }

  [[nodiscard]] json entry_of(const row_verdict& row) const {
    json entry{{"name", row.name}, {"verdict", name_of(row.kind)}, {"fails", fails(row, rules_)}, {"note", row.note}};
    if (const auto& found = row.judged) {
      entry.update({{"ratio", found->ratio},
                    {"interval", {found->range.low, found->range.high}},
                    {"catches", found->catches},
                    {"base_time", row.base_time},
                    {"new_time", row.new_time},
                    {"threshold", row.threshold},
                    {"processes", row.units}});
    }
    if (row.in_joules) entry["unit"] = "nJ";
    return entry;
  }

  [[nodiscard]] std::string as_json() const {
    json whole{{"clgauge_verdicts", 1},
               {"passed", summary.outcome == gate_outcome::passed},
               {"outcome", lower_case(outcome_word(summary.outcome))},
               {"summary", trimmed(conclusion() + " " + insight())},
               {"compared", summary.compared}};
    if (!summary.cause.empty()) whole["cause"] = summary.cause;
    if (summary.compared > 0) whole["geometric_mean"] = summary.mean_ratio;
    for (const auto& device : devices_) {
      json rows = json::array();
      for (const auto& row : device.rows) rows.push_back(entry_of(row));
      whole["devices"].push_back({{"device", device.device},
                                  {"differences", device.differences},
                                  {"complete", device.complete},
                                  {"checked", device.checked},
                                  {"rows", rows}});
    }
    return dump(whole, 1) + "\n";
  }

  [[nodiscard]] std::string as_junit() const {
    const auto whole = trimmed(conclusion() + "\n" + insight());
    std::vector<junit_suite> suites;
    for (const auto& device : devices_) {
      auto& suite = suites.emplace_back(junit_suite{device.device, whole});
      for (const auto& row : device.rows) {
        const auto change =
            row.judged ? fmt::format(" {} ({})", format_change(row.judged->ratio), range_text(*row.judged)) : "";
        suite.cases.push_back({row.name, trimmed(fmt::format("{}{} {}", name_of(row.kind), change, row.note)),
                               fails(row, rules_), row.is(verdict::inconclusive)});
      }
      if (!device.complete) suite.cases.push_back({"the run is complete", whole, true});
    }
    if (summary.slower_together) suites.at(0).cases.push_back({"the rows together", whole, true});
    if (summary.outcome != gate_outcome::failed && !summary.cause.empty()) {
      auto& cases = suites.at(0).cases;
      cases.insert(cases.begin(), {"the gate decides", whole, summary.outcome == gate_outcome::undecided, true});
    }
    return junit_xml(suites);
  }

  std::span<const comparison> devices_;
  std::string no_base_;
  const gate_rules& rules_;
};

}  // namespace

void checkpoint_verdicts(const comparison& device, const gate_options& given) {
  publish_draft(given, verdict_report({&device, 1}, "", given.rules));
}

exit_code report_verdicts(std::span<const comparison> devices, const std::string& no_base, const gate_options& given) {
  constexpr std::array codes{exit_code::fine, exit_code::bad_result, exit_code::unable};
  const verdict_report report(devices, no_base, given.rules);
  return std::max(publish(given, report), codes.at(std::to_underlying(report.summary.outcome)));
}

}  // namespace clgauge::cli
