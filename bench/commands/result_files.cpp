#include "commands/result_files.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <regex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/results/json.hpp"
#include "clgauge/results/store.hpp"
#include "clgauge/spec/kernel_file.hpp"
#include "commands/machine.hpp"
#include "output/table.hpp"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

bool names_a_file(const fs::path& out) { return lower_case(out.extension().string()) == ".json"; }

/// The files that a run reads.
std::vector<fs::path> inputs_of(const options& given, const std::vector<row>& rows) {
  auto inputs = given.pin.empty() ? std::vector<fs::path>{} : result_files_in(given.pin);
  inputs.append_range(given.catalog.kernel_files);
  for (const auto& each : rows) {
    if (each.kernel) inputs.append_range(each.kernel->files);
  }
  return inputs;
}

std::string file_name(const run_result& run) {
  const auto word = [](const std::string& text) {
    const auto plain = std::regex_replace(lower_case(text.substr(0, 60)), std::regex("[^a-z0-9]+"), "-");
    return std::regex_replace(plain, std::regex("^-|-$"), "");
  };
  return fmt::format("{}_{}_{}-{}_{}.json", utc_now("%Y%m%dT%H%M%SZ"), word(run.host.name), run.device.platform_index,
                     run.device.device_index, word(run.device.name));
}

/// Any file with contents, other than a result file without a measured row.
bool holds_results(const fs::path& path) {
  if (is_stream(path) || !fs::is_regular_file(path) || fs::is_empty(path)) return false;
  try {
    return !load_runs({&path, 1}).front().rows.empty();
  } catch (const input_error&) {
    return true;
  }
}

}  // namespace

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

std::string render(const run_result& run, run_format format, const result_layout& layout, const options& given,
                   bool first) {
  if (format == run_format::json) return to_json_text(run, layout);
  if (format == run_format::csv) return csv_table(run, layout.time_unit, first);
  return (first ? "" : "\n") + console_table(run, {layout.time_unit, given.details, !given.catalog.built_in()});
}

result_files::result_files(const options& given) : given_(given), path_(names_a_file(given.out) ? given.out : "") {}

void result_files::checkpoint(const run_result& run) {
  try {
    write(run, false);
  } catch (const std::runtime_error& error) {
    spdlog::debug("{}", printable(error.what()));
  }
}

exit_code result_files::save(const run_result& run) {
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

fs::path result_files::put(const fs::path& path, const std::string& text, bool has_rows, bool last) {
  // What has gone into a pipe cannot be replaced.
  if (path.empty() || (!last && is_stream(path))) return path;
  // An earlier round of this run may have a figure that has since been found wrong.
  if (has_rows || written_.contains(path) || !holds_results(path)) {
    replace_file(path, text);
    written_.insert(path);
  } else if (last) {
    auto beside = create_file(path, text);
    spdlog::warn("nothing was measured, so {} stays as it was; the reasons are in {}", printable(path.string()),
                 printable(beside.string()));
    return beside;
  }
  return path;
}

void result_files::write(const run_result& run, bool last) {
  if (!given_.benchmark_out.empty()) {
    put(given_.benchmark_out, render(run, given_.benchmark_out_format, given_.layout, given_, true), !run.rows.empty(),
        last);
  }
  const auto text = to_json_text(run, given_.layout);
  path_ = put(path_, text, !run.rows.empty(), last);
  if (path_.empty() && !given_.out.empty()) {
    path_ = create_file(given_.out / file_name(run), text);
    written_.insert(path_);
  }
}

}  // namespace clgauge::cli
