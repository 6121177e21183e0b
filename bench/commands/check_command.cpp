// clgauge check: correctness only.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/kernel_file.hpp"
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

/// Oclgrind keeps no record of which pixels were written, and takes what a kernel reads from them for unwritten.
bool has_an_image(const row& subject) {
  return subject.kernel && std::ranges::any_of(subject.kernel->arguments,
                                               [](const argument& each) { return each.kind == argument_kind::image; });
}

void note_untracked(const std::string& row) {
  spdlog::info("the simulator cannot track uninitialised memory in {}", printable(row));
}

/// Fails the rows, among those that passed, whose kernels use memory that nothing has written.
void look_for_uninitialised(const sanitizer& oclgrind, const launcher& plain, const supervisor_job& first,
                            supervision& outcome) {
  const auto how = oclgrind.around(plain, sanitizer::pass::uninitialised);
  std::vector<row> rows;
  std::vector<row_history*> histories;
  for (std::size_t at = 0; at < first.rows.size(); ++at) {
    // It takes memory that the host shares with a pipeline for unwritten.
    if (outcome.rows[at].unmeasured || !first.rows[at].family.starts_with("kernel/")) continue;
    const auto name = first.rows[at].name();
    if (has_an_image(first.rows[at])) {
      note_untracked(name);
    } else if (outcome.interrupted) {
      outcome.rows[at].unmeasured = {name, status::interrupted, "the run was stopped before its second pass"};
    } else {
      rows.push_back(first.rows[at]);
      histories.push_back(&outcome.rows[at]);
    }
  }
  if (rows.empty()) return;
  supervisor_job job{how, first.device, first.catalog, rows, 1, {.stage = row_request::step::check}};
  job.review = [&](const scheduled_row& subject, row_outcome& seen) {
    return oclgrind.review(subject.name, sanitizer::pass::uninitialised, seen);
  };
  const auto second = supervise(job, nullptr);
  outcome.interrupted = second.interrupted;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto& failure = second.rows[at].unmeasured;
    if (failure && (failure->outcome == status::wrong || failure->outcome == status::interrupted)) {
      histories[at]->unmeasured = failure;
    } else if (failure) {
      note_untracked(failure->name);
    }
  }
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
  const launcher plain(given, signals);
  const auto oclgrind = given.sanitize ? std::make_unique<sanitizer>() : nullptr;
  const auto how = oclgrind ? oclgrind->around(plain, sanitizer::pass::accesses) : plain;
  auto found = take_inventory(how, false);

  auto code = exit_code_of(found, given.device);
  bool passed_any = false;
  for (const auto& device : select_targets(found, given.device)) {
    std::map<std::string, std::string> shown;
    supervisor_job job{
        how,  device, catalog_fingerprint(catalog),
        rows, 1,      {.stage = row_request::step::check, .show = given.show, .exhaustive = given.exhaustive}};
    if (!given.catalog.built_in()) job.request.more_checks = checks_of_own_kernels;
    job.review = [&](const scheduled_row& subject, row_outcome& outcome) {
      if (!outcome.shown.empty()) shown[subject.name] = outcome.shown;
      const bool overruled = oclgrind && oclgrind->review(subject.name, sanitizer::pass::accesses, outcome);
      passed_any = passed_any || outcome.measured;
      return overruled;
    };
    auto outcome = supervise(job, std::move(found.finder));
    if (oclgrind && !given.catalog.built_in()) look_for_uninitialised(*oclgrind, plain, job, outcome);
    code = std::max({code, exit_code_of(outcome), print(heading(device.info) + "\n" + report(outcome, shown))});
    if (outcome.interrupted) break;
  }
  if (code == exit_code::fine && !passed_any) throw input_error("nothing was checked: no row is supported here");
  return code;
}

}  // namespace clgauge::cli
