#include "clgauge/results/google_benchmark.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <ctime>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

void scale(json& value, double factor) {
  if (value.is_number()) value = value.get<double>() * factor;
  if (!value.is_structured()) return;
  for (auto& inner : value) scale(inner, factor);
}

void convert(json& entry, const std::string& unit) {
  const double factor = nanoseconds_in(entry.at("time_unit").get<std::string>()) / nanoseconds_in(unit);
  if (factor == 1) return;
  entry["time_unit"] = unit;
  if (entry.value("aggregate_unit", "") == "percentage") return;
  for (const auto* key : {"real_time", "cpu_time", "event_time", "host_time", "queue_time", "interval", "rounds",
                          "samples", "negligible_below", "phases"}) {
    if (entry.contains(key)) scale(entry[key], factor);
  }
  if (!entry.contains("tuning")) return;
  for (auto& trial : entry["tuning"].at("ranking")) scale(trial.at("time"), factor);
}

void add_repetitions(const measurement& row, std::vector<json>& entries) {
  json entry = row;
  entry.erase("samples");
  entry.erase("tuning");
  entry["repetitions"] = row.rounds.size();
  for (std::size_t at = 0; at < row.rounds.size(); ++at) {
    auto& own = entries.emplace_back(entry);
    own.update({{"repetition_index", at}, {"real_time", row.rounds[at]}, {"cpu_time", row.round_cpu_times.at(at)}});
    for (const auto* rate : {"bytes_per_second", "flops_per_second", "ops_per_second"}) {
      if (own.contains(rate)) scale(own[rate], row.real_time() / row.rounds[at]);
    }
  }
}

void add_aggregates(const measurement& row, std::vector<json>& entries) {
  const auto count = row.rounds.size();
  const auto add = [&](json entry, const std::string& name, double real_time, double cpu_time) {
    entry.update({{"name", row.name + "_" + name},
                  {"run_name", row.name},
                  {"run_type", "aggregate"},
                  {"repetitions", count},
                  {"threads", 1},
                  {"aggregate_name", name},
                  {"aggregate_unit", name == "cv" ? "percentage" : "time"},
                  {"iterations", entry.value("iterations", count)},
                  {"real_time", real_time},
                  {"cpu_time", cpu_time},
                  {"time_unit", "ns"}});
    entries.push_back(std::move(entry));
  };
  const auto real = moments_of(row.rounds), cpu = moments_of(row.round_cpu_times);
  const auto deviation = [&](const moments& of) { return std::sqrt(of.squares / static_cast<double>(count - 1)); };
  add(json::object(), "mean", real.mean, cpu.mean);
  add(row, "median", row.real_time(), row.cpu_time);
  add(json::object(), "stddev", deviation(real), deviation(cpu));
  add(json::object(), "cv", deviation(real) / real.mean, cpu.mean > 0 ? deviation(cpu) / cpu.mean : 0);
}

/// Runs are ordered by their dates as text, and the library writes local time.
std::string in_utc(const std::string& date) {
  std::tm parts{};
  if (strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts) == nullptr) return date;
  const auto offset = parts.tm_gmtoff;
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(timegm(&parts) - offset));
}

/// All entries of one benchmark.
struct benchmark_entries {
  std::string name;
  std::vector<double> repetitions;
  std::map<std::string, double> aggregates;
  std::optional<unmeasured_row> unmeasured;

  void add(const json& entry) {
    if (entry.value("error_occurred", false)) {
      unmeasured = {name, status::failed, entry.value("error_message", "")};
    } else if (entry.value("skipped", false)) {
      unmeasured = {name, status::unsupported, entry.value("skip_message", "")};
    } else {
      const double time = entry.at("real_time").get<double>() * nanoseconds_in(entry.value("time_unit", "ns"));
      (entry.contains("aggregate_name") ? aggregates[entry.at("aggregate_name")] : repetitions.emplace_back()) = time;
    }
  }

  /// Without the repetitions themselves: three that have their median and about their deviation.
  [[nodiscard]] std::vector<double> times() {
    if (!repetitions.empty()) return repetitions;
    const double middle = aggregates.contains("median") ? aggregates["median"] : aggregates["mean"];
    if (!(middle > 0 && aggregates["stddev"] > 0)) return {middle};
    const double spread = 1 + aggregates["stddev"] / middle;
    return {middle / spread, middle, middle * spread};
  }
};

}  // namespace

std::vector<json> entries_of(const measurement& row, const result_layout& layout) {
  std::vector<json> entries;
  if (layout.rows == result_layout::entries::one || row.rounds.size() < 2) {
    entries.emplace_back(row);
  } else {
    if (layout.rows == result_layout::entries::repetitions) add_repetitions(row, entries);
    add_aggregates(row, entries);
  }
  for (auto& entry : entries) convert(entry, layout.time_unit.empty() ? "ns" : layout.time_unit);
  return entries;
}

std::optional<json> whole_row(json entry) {
  if (entry.contains("repetition_index") || entry.value("aggregate_name", "median") != "median") return std::nullopt;
  if (entry.contains("aggregate_name")) entry["name"] = entry.at("run_name");
  convert(entry, "ns");
  return entry;
}

run_result read_unchecked_run(const json& document) {
  if (!document.contains("benchmarks") || document["benchmarks"].empty())
    throw input_error("it is not a clgauge result file, nor a Google Benchmark file with benchmarks");
  const auto context = document.value("context", json::object());
  run_result run;
  run.method = unchecked_method;
  run.date = in_utc(context.value("date", ""));
  run.host.name = context.value("host_name", "");
  run.device.platform = "Google Benchmark";
  run.device.name = std::filesystem::path(context.value("executable", run.device.platform)).filename().string();
  run.device.type = "cpu";
  std::vector<benchmark_entries> benchmarks;
  std::map<std::string, std::size_t> places;
  for (const auto& entry : document["benchmarks"].get_ref<const json::array_t&>()) {
    // A fitted complexity is no time.
    if (entry.contains("big_o") || entry.contains("rms")) continue;
    const auto name = entry.value("run_name", entry.at("name").get<std::string>());
    const auto [place, is_new] = places.emplace(name, benchmarks.size());
    (is_new ? benchmarks.emplace_back(benchmark_entries{name}) : benchmarks[place->second]).add(entry);
  }
  for (auto& each : benchmarks) {
    const auto times = each.times();
    if (!each.unmeasured && !std::ranges::all_of(times, [](double time) { return time > 1e-30 && time < 1e30; }))
      each.unmeasured = {each.name, status::unsupported, "it has no positive time"};
    if (each.unmeasured) {
      run.unmeasured.push_back(*each.unmeasured);
    } else {
      run.rows.push_back({.name = each.name, .host_time = median(times), .rounds = times});
    }
  }
  return run;
}

}  // namespace clgauge
