// clgauge run: measures each device in turn, shows its table and saves its file.
#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/telemetry.hpp"
#include "clgauge/results/store.hpp"
#include "commands/commands.hpp"
#include "commands/machine.hpp"
#include "commands/result_files.hpp"
#include "output/summary.hpp"
#include "workers/supervisor.hpp"

namespace clgauge::cli {
namespace {

row_request request_for(const options& given) {
  row_request request;
  request.exhaustive = given.exhaustive;
  request.tune_budget = given.tune_budget;
  request.min_time = given.min_time.count();
  request.min_samples = given.min_samples;
  request.warm_up = given.warm_up;
  if (!given.catalog.built_in()) request.more_checks = (checks_of_own_kernels + given.rounds - 1) / given.rounds;
  request.keep_samples = given.samples;
  request.energy = given.energy;
  request.tune_energy = given.tune_energy;
  return request;
}

/// The newest run of this device, under this driver if there is one; or, as compare has it, of the only device there
/// is.
const run_result* baseline_for(const std::vector<run_result>& baselines, const device_info& device) {
  if (baselines.empty()) return nullptr;
  const auto is_of = [](const device_info& one) {
    return [&](const run_result& run) { return same_device(run.device, one); };
  };
  if (std::ranges::all_of(baselines, is_of(baselines.back().device)) && !is_of(device)(baselines.back()))
    return &baselines.back();
  const run_result* best = nullptr;
  for (const auto& run : baselines) {
    if (!same_device(run.device, device)) continue;
    if (best == nullptr || run.device.driver == device.driver || best->device.driver != device.driver) best = &run;
  }
  if (best == nullptr) throw input_error(fmt::format("--pin: there is no run of {}", device.name));
  return best;
}

run_result assemble(const options& given, const std::vector<row>& rows, const device_info& device,
                    const supervision& outcome) {
  run_result run;
  run.version = CLGAUGE_VERSION;
  run.label = given.label;
  run.complete = !outcome.interrupted;
  run.settings = {given.filter,
                  given.catalog.cold ? "cold" : "warm",
                  given.exhaustive ? "exhaustive" : "search",
                  given.catalog.sizes,
                  {given.catalog.kernel_files.begin(), given.catalog.kernel_files.end()},
                  given.rounds};
  run.device = device;
  run.limits = limits_of(device);
  run.limits.memory = outcome.telemetry.memory_limit;
  run.telemetry = outcome.telemetry;
  run.measured_cache_bytes = outcome.measured_cache_bytes;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto& history = outcome.rows[at];
    if (history.unmeasured) {
      run.unmeasured.push_back(*history.unmeasured);
      continue;
    }
    auto& merged = run.rows.emplace_back(merge_rounds(history.rounds));
    if (merged.tuning && !given.ranking) merged.tuning->ranking = merged.tuning->unsupported = {};
    const bool counted = rows[at].kernel && rows[at].kernel->bytes;
    if (!given.catalog.built_in() && !counted && !merged.outputs.empty()) drop_impossible_bytes(merged, device);
  }
  place_on_roofline(run);
  return run;
}

result_layout displayed_layout(const options& given) {
  return {given.displays_aggregates_only ? result_layout::entries::aggregates : given.layout.rows,
          given.layout.time_unit};
}

}  // namespace

exit_code run_command(const options& given) {
  const auto rows = chosen_rows(given);
  const auto baselines = given.pin.empty() ? std::vector<run_result>{} : load_runs(result_files_in(given.pin));
  const stop_signals signals;
  const launcher how(given, signals);
  auto host = describe_host();
  load_meter load;
  auto found = take_inventory(how, false);
  const auto targets = select_targets(found, given.device);
  for (const auto& device : targets) {
    baseline_for(baselines, device.info);
    if (given.energy) energy_sensor_of(device.info);
  }
  const auto journal = given.tune_journal.empty() ? nullptr : std::make_unique<tuning_journal>(given.tune_journal);
  require_destinations(given, rows, targets.size());

  auto code = exit_code_of(found, given.device);
  bool measured_any = false;
  std::string summaries;
  for (const auto& device : targets) {
    const auto date = utc_now("%Y-%m-%dT%H:%M:%S+00:00");
    const auto run_of = [&](const supervision& outcome) {
      auto run = assemble(given, rows, device.info, outcome);
      run.date = date;
      run.host = host;
      run.duration = load.elapsed().count();
      run.other_load = load.other_load();
      return run;
    };
    result_files files(given);
    supervisor_job job{how,
                       device,
                       catalog_fingerprint(rows),
                       rows,
                       given.rounds,
                       request_for(given),
                       baseline_for(baselines, device.info),
                       given.ranking,
                       given.catalog.built_in(),
                       given.short_rounds,
                       journal.get()};
    job.checkpoint = [&](const supervision& so_far) {
      auto run = run_of(so_far);
      run.complete = false;
      files.checkpoint(run);
    };
    const auto outcome = supervise(job, std::move(found.finder));
    const auto run = run_of(outcome);
    const auto saved = files.save(run);
    const auto shown = print(render(run, given.format, displayed_layout(given), given, summaries.empty()));
    summaries += (summaries.empty() ? "" : "\n") + summary(run);
    measured_any = measured_any || !run.rows.empty();
    code = std::max({code, exit_code_of(outcome), saved, shown});
    if (outcome.interrupted) break;
    load = {};
  }
  if (given.format == run_format::console) print(summaries);
  if (code == exit_code::fine && !measured_any) throw input_error("nothing was measured: no row is supported here");
  return code;
}

}  // namespace clgauge::cli
