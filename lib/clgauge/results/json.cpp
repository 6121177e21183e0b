#include "clgauge/results/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/results/google_benchmark.hpp"
#include "clgauge/results/json_fields.hpp"

namespace clgauge {
namespace {

/// For keys that are left out where they have nothing to say.
template <typename T>
void write_unless_empty(json& out, const char* key, const T& value) {
  if (value != T{}) out[key] = value;
}

void require_finite(const json& value) {
  if (value.is_number_float() && !std::isfinite(value.get<double>()))
    throw std::logic_error("a result is not a finite number");
  if (!value.is_structured()) return;
  for (const auto& inner : value) require_finite(inner);
}

}  // namespace

CLGAUGE_JSON_LINKED(, check_report, elements, max_error)
CLGAUGE_JSON_LINKED(, device_info, name, platform, driver, type, vendor, version, platform_index, device_index,
                    compute_units, clock_mhz, memory_bytes, max_allocation_bytes, cache_bytes, local_memory_bytes,
                    max_group_size, unified_memory, little_endian, embedded_profile, nvidia_capability, watchdog,
                    pci_address, features)
CLGAUGE_JSON(roofline, bound, share)
CLGAUGE_JSON(host_info::cache, type, level, size, num_sharing)
CLGAUGE_JSON(run_settings, filter, sizes, kernels, cache, tune, rounds)

void to_json(json& out, const variant& chosen) {
  out = json::object();
  for (const auto& macro : chosen.macros)
    std::visit([&](const auto& value) { out[macro.first] = value; }, macro.second);
  if (!chosen.local.empty()) out["local"] = chosen.local.size() == 1 ? json(chosen.local[0]) : json(chosen.local);
  write_unless_empty(out, "n", chosen.size);
}

void from_json(const json& in, variant& chosen) {
  for (const auto& entry : in.items()) {
    if (entry.key() == "local") {
      for (const auto& extent : entry.value()) chosen.local.push_back(extent.get<std::size_t>());
    } else if (entry.key() == "n") {
      entry.value().get_to(chosen.size);
    } else if (entry.value().is_number_integer()) {
      chosen.macros[entry.key()] = entry.value().get<std::int64_t>();
    } else if (entry.value().is_number()) {
      chosen.macros[entry.key()] = entry.value().get<double>();
    } else {
      chosen.macros[entry.key()] = entry.value().get<std::string>();
    }
  }
}

void to_json(json& out, const tuning_report::trial& trial) {
  out["variant"] = trial.tried;
  write_unless_empty(out, "time", trial.time);
  write_unless_empty(out, "joules", trial.joules);
  write_unless_empty(out, "reason", trial.fault);
}

void from_json(const json& in, tuning_report::trial& trial) {
  read_field(in, "variant", trial.tried);
  read_field(in, "time", trial.time);
  read_field(in, "joules", trial.joules);
  read_field(in, "reason", trial.fault);
}

static void to_json(json& out, const tuning_report& report) {
  out = {{"variants", report.variants}, {"tried", report.tried}};
  write_field(out, "ranking", report.ranking);
  write_field(out, "rejected", report.rejected);
  if (!report.unsupported.empty()) out["unsupported"] = report.unsupported;
  write_unless_empty(out, "cut_short", report.cut_short);
  write_unless_empty(out, "options", report.options);
}

static void from_json(const json& in, tuning_report& value) {
  NLOHMANN_JSON_EXPAND(
      NLOHMANN_JSON_PASTE(CLGAUGE_JSON_READ, variants, tried, ranking, rejected, unsupported, cut_short, options))
}

static void to_json(json& out, const repeated_figure& figure) {
  out = {{"value", figure.value}, {"interval", {figure.range.low, figure.range.high}}, {"rounds", figure.rounds}};
}

static void from_json(const json& in, repeated_figure& figure) {
  figure = {in.at("value"), {in.at("interval").at(0), in.at("interval").at(1)}, in.at("rounds")};
  if (figure.rounds.empty() || figure.value <= 0 || std::ranges::min(figure.rounds) <= 0)
    throw input_error("a figure of a row's energy is not positive");
}

static json energy_of(const measurement& row, const energy_report& load) {
  json out{
      {"watts", load.watts}, {"joules", load.joules}, {"sustained_ns", load.time}, {"units_per_launch", load.parts}};
  for (const auto& [name, amount] : {std::pair("bytes", row.bytes), {"flops", row.flops}, {"ops", row.ops}})
    write_unless_empty(out, fmt::format("{}_per_joule", name).c_str(), amount / load.joules.value);
  write_unless_empty(out, "throttled", load.throttled);
  return out;
}

static void from_json(const json& in, energy_report& load) {
  load = {in.at("watts"), in.at("joules"), in.at("sustained_ns"), in.at("units_per_launch"), in.value("throttled", "")};
}

static json telemetry_of(const telemetry_report& report) {
  auto out = json::object();
  write_unless_empty(out, "sensor", report.sensor);
  for (const auto& [key, range] : report.ranges) out[key] = {range.low, range.high};
  write_field(out, "other_processes", report.other_processes);
  write_field(out, "cpu_quota", report.cpu_quota);
  return out;
}

void to_json(json& whole, const measurement& row) {
  // Apart from `whole`, which is still under construction and would leak if this threw.
  json out = {{"name", row.name},
              {"run_name", row.name},
              {"run_type", "iteration"},
              {"threads", 1},
              {"iterations", row.iterations},
              {"real_time", row.real_time()},
              {"cpu_time", row.cpu_time},
              {"time_unit", "ns"}};
  write_unless_empty(out, "per", row.per);
  write_unless_empty(out, "bytes_per_second", row.per_second(row.bytes));
  write_unless_empty(out, "flops_per_second", row.per_second(row.flops));
  write_unless_empty(out, "ops_per_second", row.per_second(row.ops));
  write_unless_empty(out, "rate_reason", row.rate_reason);
  write_unless_empty(out, "label", row.label);
  out["timer"] = row.event_timed ? "event" : "host";
  write_unless_empty(out, "timer_reason", row.timer_reason);
  out["statistic"] = row.summary == statistic::median ? "median" : "lower_quartile";
  write_field(out, "event_time", row.event_time);
  out["host_time"] = row.host_time;
  write_field(out, "queue_time", row.queue_time);
  out["interval"] = {row.range.low, row.range.high};
  out["rounds"] = row.rounds;
  write_unless_empty(out, "visits", row.visits);
  write_unless_empty(out, "samples", row.samples);
  write_unless_empty(out, "unstable", row.unstable());
  if (row.negligible()) out["negligible_below"] = row.shortest_meaningful();
  write_unless_empty(out, "fits_cache", row.fits_cache);
  write_unless_empty(out, "phases", row.phases);
  out["work"] = json::object();
  write_unless_empty(out["work"], "bytes", row.bytes);
  write_unless_empty(out["work"], "flops", row.flops);
  write_unless_empty(out["work"], "ops", row.ops);
  write_unless_empty(out["work"], "flop_type", row.flop_type);
  write_unless_empty(out["work"], "inputs", row.inputs);
  write_unless_empty(out["work"], "outputs", row.outputs);
  write_field(out, "roofline", row.limit);
  write_unless_empty(out, "throttled", row.throttled);
  if (row.energy) out["energy"] = energy_of(row, *row.energy);
  write_unless_empty(out, "variant", row.chosen);
  write_field(out, "tuning", row.tuning);
  out["check"] = row.check;
  require_finite(out);
  whole = std::move(out);
}

void from_json(const json& in, measurement& row) {
  in.at("name").get_to(row.name);
  in.at("iterations").get_to(row.iterations);
  in.at("cpu_time").get_to(row.cpu_time);
  in.at("host_time").get_to(row.host_time);
  in.at("rounds").get_to(row.rounds);
  in.at("check").get_to(row.check);
  row.event_timed = in.at("timer") == "event";
  row.range = {in.at("interval").at(0).get<double>(), in.at("interval").at(1).get<double>()};
  if (in.value("statistic", "") == "lower_quartile") row.summary = statistic::lower_quartile;
  read_field(in, "visits", row.visits);
  read_field(in, "samples", row.samples);
  read_field(in, "per", row.per);
  read_field(in, "rate_reason", row.rate_reason);
  read_field(in, "label", row.label);
  read_field(in, "timer_reason", row.timer_reason);
  read_field(in, "event_time", row.event_time);
  read_field(in, "queue_time", row.queue_time);
  read_field(in, "fits_cache", row.fits_cache);
  read_field(in, "phases", row.phases);
  read_field(in.at("work"), "bytes", row.bytes);
  read_field(in.at("work"), "flops", row.flops);
  read_field(in.at("work"), "ops", row.ops);
  read_field(in.at("work"), "flop_type", row.flop_type);
  read_field(in.at("work"), "inputs", row.inputs);
  read_field(in.at("work"), "outputs", row.outputs);
  read_field(in, "roofline", row.limit);
  read_field(in, "throttled", row.throttled);
  read_field(in, "energy", row.energy);
  read_field(in, "variant", row.chosen);
  read_field(in, "tuning", row.tuning);
}

void to_json(json& out, const unmeasured_row& row) {
  out = {{"name", row.name}, {"status", name_of(row.outcome)}, {"reason", row.reason}};
  write_field(out, "tuning", row.tuning);
}

void from_json(const json& in, unmeasured_row& row) {
  in.at("name").get_to(row.name);
  in.at("reason").get_to(row.reason);
  read_field(in, "tuning", row.tuning);
  for (int known = 0; known <= static_cast<int>(status::interrupted); ++known) {
    if (in.at("status") == name_of(static_cast<status>(known))) row.outcome = static_cast<status>(known);
  }
}

std::string dump(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace);
}

namespace {

/// Refuses deep nesting: the parser itself does not recurse, but copying and reading a value does. Google Benchmark's
/// bare NaN and Infinity, which are not JSON, become 0.
void make_parsable(std::string& text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quoted) {
      quoted = letter != '"';
      at += letter == '\\' ? 1 : 0;
    } else if (letter == 'N' || letter == 'I') {
      const std::string_view word = letter == 'N' ? "NaN" : "Infinity";
      if (text.compare(at, word.size(), word) == 0)
        text.replace(at, word.size(), fmt::format("{:<{}}", 0, word.size()));
    } else {
      quoted = letter == '"';
      depth += (letter == '[' || letter == '{' ? 1 : 0) - (letter == ']' || letter == '}' ? 1 : 0);
      if (depth > 100) throw input_error("it nests deeper than the limit of 100 levels");
    }
  }
}

measurement read_row(const json& in) {
  auto row = in.get<measurement>();
  const auto positive = [](double time) { return time > 0 && std::isfinite(time); };
  if (row.rounds.empty() || !std::ranges::all_of(row.rounds, positive) || !positive(row.host_time) ||
      !positive(row.real_time()) || std::abs(in.at("real_time").get<double>() / median(row.rounds) - 1) > 1e-3) {
    throw input_error(fmt::format("the times of {} are not positive, with real_time the median of rounds", row.name));
  }
  return row;
}

run_result read_run(json& in) {
  const auto& context = in["context"];
  const auto& own = context["clgauge"];
  if (const auto format = own.at("format").get<int>(); format > result_format)
    throw input_error(fmt::format("it has format {}, which needs a newer clgauge", format));
  run_result run;
  context.at("date").get_to(run.date);
  context.at("host_name").get_to(run.host.name);
  context.at("device").get_to(run.device);
  own.at("complete").get_to(run.complete);
  run.method = own.value("method", 1);
  read_field(own, "version", run.version);
  read_field(own, "label", run.label);
  for (auto& entry : in.at("benchmarks").get_ref<json::array_t&>()) {
    if (const auto row = whole_row(std::move(entry))) run.rows.push_back(read_row(*row));
  }
  in.at("unmeasured").get_to(run.unmeasured);
  std::set<std::string_view> names;
  const auto once = [&](const auto& row) {
    if (!names.insert(row.name).second) throw input_error(fmt::format("it has two rows called {}", row.name));
  };
  std::ranges::for_each(run.rows, once);
  std::ranges::for_each(run.unmeasured, once);
  return run;
}

}  // namespace

std::optional<run_result> from_json_text(std::string text, const std::string& origin) {
  try {
    make_parsable(text);
    auto document = json::parse(text);
    if (document.contains("clgauge_verdicts") || document.contains("clgauge_changes") ||
        document.contains("clgauge_profile"))
      return std::nullopt;
    const bool own = document.contains("context") && document["context"].contains("clgauge");
    return own ? read_run(document) : read_unchecked_run(document);
  } catch (const json::parse_error& error) {
    throw input_error(fmt::format("{}: not valid JSON, or cut short: {:.200}", origin, error.what()));
  } catch (const std::exception& error) {
    throw input_error(fmt::format("{}: {}", origin, error.what()));
  }
}

std::string to_json_text(const run_result& run, const result_layout& layout) {
  json own{{"format", result_format},  {"version", run.version},   {"method", run.method},
           {"complete", run.complete}, {"duration", run.duration}, {"other_load", run.other_load},
           {"options", run.settings}};
  write_unless_empty(own, "label", run.label);
  json device = run.device;
  device["limits"] = json::object();
  write_unless_empty(device["limits"], "fp32", run.limits.fp32);
  write_unless_empty(device["limits"], "fp64", run.limits.fp64);
  write_unless_empty(device["limits"], "link", run.limits.link);
  write_unless_empty(device["limits"], "memory", run.limits.memory);
  write_unless_empty(device, "measured_cache_bytes", run.measured_cache_bytes);
  json context{{"date", run.date},
               {"host_name", run.host.name},
               {"num_cpus", run.host.cpus},
               {"mhz_per_cpu", run.host.mhz},
               {"caches", run.host.caches},
               {"load_avg", run.host.load_average},
               {"clgauge", own},
               {"device", device}};
  if (const auto seen = telemetry_of(run.telemetry); !seen.empty()) context["telemetry"] = seen;
  // A row to a line keeps a file short, and lets grep and diff work on it.
  const auto lines = [](const json& rows) {
    std::string text;
    for (const auto& row : rows) text += (text.empty() ? "\n" : ",\n") + dump(row);
    return "[" + text + "\n]";
  };
  json entries = json::array();
  for (const auto& row : run.rows) std::ranges::move(entries_of(row, layout), std::back_inserter(entries));
  return "{\n\"context\": " + dump(context, 1) + ",\n\"benchmarks\": " + lines(entries) +
         ",\n\"unmeasured\": " + lines(run.unmeasured) + "\n}\n";
}

}  // namespace clgauge
