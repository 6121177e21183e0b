// clgauge compare: verdicts from stored results.
#include "clgauge/results/store.hpp"
#include "commands/commands.hpp"
#include "output/publish.hpp"
#include "output/verdict_report.hpp"

namespace clgauge::cli {

exit_code compare_command(const options& given) {
  require_report_files(given.gate, {given.gate.base, given.gate.changed});
  const auto base = load_runs(given.gate.base, given.filter);
  return report_verdicts(compare_runs(base, load_runs(given.gate.changed, given.filter), given.gate.limits),
                         given.gate);
}

}  // namespace clgauge::cli
