// clgauge compare: verdicts from stored results.
#include "clgauge/base/error.hpp"
#include "clgauge/results/comparison.hpp"
#include "clgauge/results/store.hpp"
#include "commands/commands.hpp"
#include "output/publish.hpp"
#include "output/verdict_report.hpp"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

/// A new run that was saved among the base's is no part of the base.
std::vector<fs::path> base_files(const fs::path& base, const std::vector<fs::path>& changed) {
  auto all = result_files_in(base);
  auto others = all;
  std::erase_if(others, [&](const fs::path& file) {
    return std::ranges::any_of(changed, [&](const fs::path& each) {
      std::error_code missing;
      return fs::equivalent(file, each, missing);
    });
  });
  return others.empty() ? all : others;
}

}  // namespace

exit_code compare_command(const options& given) {
  const auto& gate = given.gate;
  const auto new_files = result_files_in(gate.changed);
  const auto changed = load_runs(new_files);
  std::vector<run_result> base;
  std::vector<fs::path> inputs;
  std::string no_base;
  try {
    base = load_runs(inputs = base_files(gate.base, new_files));
    inputs.clear();
  } catch (const input_error& error) {
    if (!gate.rules.allow_no_base) throw;
    no_base = error.what();
  }
  for (const auto& side : {std::cref(base), std::cref(changed)}) {
    for (const auto& run : side.get()) inputs.emplace_back(run.file);
  }
  require_report_files(gate, inputs);
  return report_verdicts(compare_runs(base, changed, gate.rules, given.filter), no_base, gate);
}

}  // namespace clgauge::cli
