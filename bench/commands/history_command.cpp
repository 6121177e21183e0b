// clgauge history: the runs at which each row changed.
#include "clgauge/results/store.hpp"
#include "commands/commands.hpp"
#include "output/change_report.hpp"
#include "output/publish.hpp"

namespace clgauge::cli {

exit_code history_command(const options& given) {
  const auto found = find_changes(result_files_in(given.gate.base), given.filter, given.gate.rules.limits);
  require_report_files(given.gate, found.runs);
  return report_changes(found, given.gate);
}

}  // namespace clgauge::cli
