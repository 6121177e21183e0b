// clgauge compare and history: verdicts from stored results.
#include "change_report.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/pattern.hpp"
#include "clgauge/results/store.hpp"
#include "commands.hpp"
#include "publish.hpp"
#include "verdict_report.hpp"

namespace clgauge::cli {
namespace {

std::vector<run_result> filtered_runs(const std::string& path, const options& given) {
  const row_filter wanted(given.filter);
  auto runs = load_runs(path);
  if (given.filter.empty()) return runs;
  for (auto& run : runs) {
    wanted.apply(run.rows, &measurement::name);
    wanted.apply(run.unmeasured, &unmeasured_row::name);
  }
  if (std::ranges::all_of(runs, [](const run_result& run) { return run.rows.empty() && run.unmeasured.empty(); })) {
    throw input_error("no row of " + path + " matches the filter '" + given.filter + "'");
  }
  return runs;
}

}  // namespace

exit_code compare_command(const options& given) {
  require_report_files(given.gate);
  const auto base = filtered_runs(given.gate.base, given);
  return report_verdicts(compare_runs(base, filtered_runs(given.gate.changed, given), given.gate.limits), given.gate);
}

exit_code history_command(const options& given) {
  require_report_files(given.gate);
  const auto runs = filtered_runs(given.gate.base, given);
  return report_changes(find_changes(runs, given.gate.limits), runs.size(), given.gate);
}

}  // namespace clgauge::cli
