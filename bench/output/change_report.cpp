#include "output/change_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/results/json.hpp"
#include "output/markup.hpp"
#include "output/publish.hpp"

namespace clgauge::cli {

exit_code report_changes(const history& found, const gate_options& given) {
  const auto& changes = found.changes;
  const auto runs = found.runs.size();
  std::vector<cells> lines{{"device", "date", "label", "row", "before", "after", "change", "notes"}};
  json entries = json::array();
  for (const auto& each : changes) {
    lines.push_back({each.device, each.date, each.label, each.name, format_cost(each.before, each.in_joules),
                     format_cost(each.after, each.in_joules), format_change(each.after / each.before), each.note});
    entries.push_back({{"device", each.device},
                       {"name", each.name},
                       {"date", each.date},
                       {"label", each.label},
                       {"before", each.before},
                       {"after", each.after},
                       {"ratio", each.after / each.before},
                       {"note", each.note}});
    if (each.in_joules) entries.back()["unit"] = "nJ";
  }
  const auto closing = fmt::format("{} in {}{}.\n", counted(changes.size(), "change"), counted(runs, "run"),
                                   found.checked ? "" : fmt::format(" ({})", not_checked));
  const auto render = [&](report_format format) {
    if (format == report_format::json)
      return dump({{"clgauge_changes", 1}, {"runs", runs}, {"checked", found.checked}, {"changes", entries}}, 1) + "\n";
    if (format == report_format::junit)
      throw input_error("history passes and fails nothing, so it has no JUnit report");
    return changes.empty()
               ? closing
               : (format == report_format::text ? align_columns(lines, "llllrrrl") : markdown_table(lines)) + "\n" +
                     closing;
  };
  return publish(given, render);
}

}  // namespace clgauge::cli
