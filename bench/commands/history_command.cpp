// clgauge history: the runs at which each row changed.
#include "clgauge/results/store.hpp"
#include "commands/commands.hpp"
#include "output/change_report.hpp"
#include "output/publish.hpp"

namespace clgauge::cli {

exit_code history_command(const options& given) {
  require_report_files(given.gate, {given.gate.base});
  const auto runs = load_runs(given.gate.base, given.filter);
  return report_changes(find_changes(runs, given.gate.limits), runs.size(), given.gate);
}

}  // namespace clgauge::cli
