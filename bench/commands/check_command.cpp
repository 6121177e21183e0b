// clgauge check: correctness only.
#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "commands/commands.hpp"
#include "output/columns.hpp"
#include "output/table.hpp"
#include "workers/sanitizer.hpp"
#include "workers/supervisor.hpp"

namespace clgauge::cli {
namespace {

/// A simulator takes minutes over large sizes, and a fault shows at the smallest as well.
std::vector<row> smallest_of_each_family(std::vector<row> rows) {
  std::map<std::string, std::size_t> smallest;
  for (const auto& each : rows) smallest.emplace(each.family, each.size);
  std::erase_if(rows, [&](const row& each) { return each.size != smallest.at(each.family); });
  return rows;
}

std::string report(const supervision& outcome, const std::map<std::string, std::string>& shown) {
  std::vector<cells> lines;
  std::vector<unmeasured_row> failures;
  std::string values;
  for (const auto& history : outcome.rows) {
    if (history.unmeasured) {
      failures.push_back(*history.unmeasured);
      continue;
    }
    const auto& row = history.rounds.front();
    lines.push_back({"ok", row.name, fmt::format("{} checked", row.check.elements),
                     fmt::format("max error {:.3g}{}", row.check.max_error,
                                 row.tuning ? fmt::format(", {} variants", row.tuning->tried) : "")});
    if (shown.contains(row.name))
      values += fmt::format("{}\n{}", printable(row.name), indented(shown.at(row.name), "  "));
  }
  return values + align_columns(lines, "llrl") + unmeasured_list(failures) +
         fmt::format("{} of {} rows passed.\n", lines.size(), outcome.rows.size());
}

}  // namespace

exit_code check_command(const options& given) {
  const auto catalog = chosen_rows(given);
  const auto rows = given.sanitize && given.catalog.sizes.empty() ? smallest_of_each_family(catalog) : catalog;
  const stop_signals signals;
  launcher how(given, signals);
  std::optional<sanitizer> oclgrind;
  if (given.sanitize) {
    const auto wrapper = oclgrind.emplace().wrapper();
    how.command.insert(how.command.begin(), wrapper.begin(), wrapper.end());
  }
  auto found = take_inventory(how, false);

  auto code = exit_code_of(found, given.device);
  bool passed_any = false;
  for (const auto& device : select_targets(found, given.device)) {
    std::map<std::string, std::string> shown;
    supervisor_job job{
        how,  device, catalog_fingerprint(catalog),
        rows, 1,      {.stage = row_request::step::check, .show = given.show, .exhaustive = given.exhaustive}};
    job.review = [&](const scheduled_row& subject, row_outcome& outcome) {
      if (!outcome.shown.empty()) shown[subject.name] = outcome.shown;
      if (const auto findings = oclgrind ? oclgrind->take_findings() : ""; !findings.empty())
        outcome = without_result(subject.name, status::wrong, findings);
      passed_any = passed_any || outcome.measured;
    };
    const auto outcome = supervise(job, std::move(found.finder));
    code = std::max({code, exit_code_of(outcome), print(heading(device.info) + "\n" + report(outcome, shown))});
    if (outcome.interrupted) break;
  }
  if (code == exit_code::fine && !passed_any) throw input_error("nothing was checked: no row is supported here");
  return code;
}

}  // namespace clgauge::cli
