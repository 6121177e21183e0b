// clgauge run: measures each device in turn, shows its table and saves its file.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <regex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/telemetry.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/results/store.hpp"
#include "clgauge/spec/kernel_file.hpp"
#include "commands/commands.hpp"
#include "commands/machine.hpp"
#include "output/summary.hpp"
#include "output/table.hpp"
#include "workers/supervisor.hpp"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

bool names_a_file(const fs::path& out) { return lower_case(out.extension().string()) == ".json"; }

/// The files that a run reads.
std::vector<fs::path> inputs_of(const options& given, const std::vector<row>& rows) {
  auto inputs = given.pin.empty() ? std::vector<fs::path>{} : result_files_in(given.pin);
  inputs.insert(inputs.end(), given.catalog.kernel_files.begin(), given.catalog.kernel_files.end());
  for (const auto& each : rows) {
    if (each.kernel) inputs.insert(inputs.end(), each.kernel->files.begin(), each.kernel->files.end());
  }
  return inputs;
}

void require_destinations(const options& given, const std::vector<row>& rows, std::size_t devices) {
  const std::regex other_format(R"(\.(csv|tsv|txt|md|html?|xml|xlsx|ya?ml|toml|log|jsonl))");
  if (std::regex_match(lower_case(given.out.extension().string()), other_format) && !fs::is_directory(given.out)) {
    throw input_error(fmt::format(
        "--out {0}: give a directory or a .json file. For CSV, use --benchmark_out={0} --benchmark_out_format=csv",
        given.out.string()));
  }
  auto inputs = inputs_of(given, rows);
  if (!given.tune_journal.empty()) inputs.push_back(given.tune_journal);
  require_not_an_input("--out", names_a_file(given.out) ? given.out : "", inputs);
  require_not_an_input("--benchmark_out", given.benchmark_out, inputs);
  const bool single = names_a_file(given.out) || !given.benchmark_out.empty() || given.format == run_format::json;
  if (single && devices > 1) {
    throw input_error(fmt::format(
        "one JSON document holds one device, and {} are selected; choose one with --device, or give --out a directory",
        devices));
  }
  if (!given.out.empty()) require_writable(names_a_file(given.out) ? given.out : given.out / "result.json");
  if (!given.benchmark_out.empty()) require_writable(given.benchmark_out);
}

std::string file_name(const run_result& run) {
  const auto word = [](const std::string& text) {
    const auto plain = std::regex_replace(lower_case(text.substr(0, 60)), std::regex("[^a-z0-9]+"), "-");
    return std::regex_replace(plain, std::regex("^-|-$"), "");
  };
  return fmt::format("{}_{}_{}-{}_{}.json", utc_now("%Y%m%dT%H%M%SZ"), word(run.host.name), run.device.platform_index,
                     run.device.device_index, word(run.device.name));
}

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

std::string render(const run_result& run, run_format format, const result_layout& layout, bool first) {
  if (format == run_format::json) return to_json_text(run, layout);
  if (format == run_format::csv) return csv_table(run, layout.time_unit, first);
  return (first ? "" : "\n") + console_table(run, layout.time_unit);
}

result_layout displayed_layout(const options& given) {
  return {given.displays_aggregates_only ? result_layout::entries::aggregates : given.layout.rows,
          given.layout.time_unit};
}

/// Any file with contents, other than a result file without a measured row.
bool holds_results(const fs::path& path) {
  if (!fs::is_regular_file(path) || fs::is_empty(path)) return false;
  try {
    return !load_runs({&path, 1}).front().rows.empty();
  } catch (const input_error&) {
    return true;
  }
}

/// One device's files. They are written after each round, so that a run that is killed keeps its finished rounds.
class result_files {
 public:
  explicit result_files(const options& given) : given_(given) {
    if (names_a_file(given.out)) path_ = given.out;
  }

  /// Whatever keeps it from being written shows at the end, if it lasts.
  void checkpoint(const run_result& run) {
    try {
      write(run, false);
    } catch (const std::runtime_error& error) {
      spdlog::debug("{}", printable(error.what()));
    }
  }

  /// `unable` if the results could not be saved. They then go to standard error, so that the run is not lost.
  exit_code save(const run_result& run) {
    try {
      write(run, true);
      if (!path_.empty()) spdlog::info("wrote {}", printable(path_.string()));
      return exit_code::fine;
    } catch (const std::runtime_error& error) {
      spdlog::error("{}; the results follow", printable(error.what()));
      std::fputs(to_json_text(run).c_str(), stderr);
      return exit_code::unable;
    }
  }

 private:
  void write(const run_result& run, bool last) {
    const auto put = [&](const fs::path& path, const std::string& text) {
      // What has gone into a pipe cannot be replaced.
      if (path.empty() || (!last && is_stream(path))) return path;
      if (!run.rows.empty() || !holds_results(path)) {
        replace_file(path, text);
      } else if (last) {
        auto beside = create_file(path, text);
        spdlog::warn("nothing was measured, so {} stays as it was; the reasons are in {}", printable(path.string()),
                     printable(beside.string()));
        return beside;
      }
      return path;
    };
    if (!given_.benchmark_out.empty())
      put(given_.benchmark_out, render(run, given_.benchmark_out_format, given_.layout, true));
    const auto text = to_json_text(run, given_.layout);
    path_ = put(path_, text);
    if (path_.empty() && !given_.out.empty()) path_ = create_file(given_.out / file_name(run), text);
  }

  const options& given_;
  fs::path path_;
};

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
    const auto shown = print(render(run, given.format, displayed_layout(given), summaries.empty()));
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
