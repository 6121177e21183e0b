#include "output/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "clgauge/base/text.hpp"
#include "clgauge/results/row_name.hpp"
#include "output/remarks.hpp"
#include "output/table.hpp"

namespace clgauge::cli {
namespace {

/// A run is called disturbed when other programs kept this share of the host's cores busy.
constexpr double disturbing_load = 0.1;

std::string figure(const measurement& row) {
  const auto rate = rate_of(row, row.real_time());
  return (row.unstable() ? "~" : "") + (rate.empty() ? format_nanoseconds(row.real_time()) : rate);
}

std::string share_of(double rate, double limit, std::string_view unit) {
  return limit > 0 && rate <= 1.02 * limit ? fmt::format("{:.1f}% of {}", rate / limit * 100, format_rate(limit, unit))
                                           : "";
}

class summary_writer {
 public:
  explicit summary_writer(const run_result& run) : run_(run) {}

  std::vector<cells> lines() {
    link("host to device", "transfer/write/", 1);
    link("device to host", "transfer/read/", 1);
    link("both ways", "transfer/duplex/", 2);
    group("memory read", "peak/global_read",
          {{"strided", "peak/global_read_strided"}, {"image", "peak/image_read"}, {"local memory", "peak/local_read"}},
          run_.limits.memory);
    group("memory write", "peak/global_write", {{"strided", "peak/global_write_strided"}}, run_.limits.memory);
    group("memory latency", "peak/memory_latency", {});
    if (run_.measured_cache_bytes > 0 && !lines_.empty())
      lines_.push_back({"", "last cache", format_bytes(static_cast<double>(run_.measured_cache_bytes)),
                        "by the bandwidth curve, to within a factor of two"});
    floating("fp32", run_.limits.fp32);
    floating("fp64", run_.limits.fp64);
    floating("fp16", 0);
    group("int32", "peak/int32",
          {{"int8", "peak/int8"}, {"int16", "peak/int16"}, {"int24", "peak/int24"}, {"int64", "peak/int64"}});
    group("int8 dot", "peak/int8_dot", {});
    group("launch latency", "dispatch/launch", {{"round trip", "dispatch/roundtrip"}, {"batched", "dispatch/batched"}});
    pipeline();
    return lines_;
  }

 private:
  /// Readings that a cache may have served are not the link's.
  void link(const std::string& title, std::string_view prefix, double ways) {
    const measurement* best = nullptr;
    for (const auto& row : run_.rows) {
      if (!row.name.starts_with(prefix) || row.fits_cache || row.bytes < 4 * mebi) continue;
      if (best == nullptr || row.per_second(row.bytes) > best->per_second(best->bytes)) best = &row;
    }
    if (best == nullptr) return;
    const auto share = share_of(best->per_second(best->bytes), ways * run_.limits.link, "B/s");
    lines_.push_back({"", title, figure(*best), share + (share.empty() ? "" : ", ") + best->name});
  }

  void group(const std::string& title, std::string_view name,
             std::initializer_list<std::pair<const char*, const char*>> others, double limit = 0) {
    const auto* row = run_.find(name);
    if (row == nullptr) return;
    cells remarks;
    if (auto share = share_of(row->per_second(row->bytes), limit, "B/s"); !share.empty())
      remarks.push_back(std::move(share));
    for (const auto& [word, other_name] : others) {
      if (const auto* other = run_.find(other_name)) remarks.push_back(fmt::format("{} {}", word, figure(*other)));
    }
    lines_.push_back({"", title, figure(*row), fmt::format("{}", fmt::join(remarks, ", "))});
  }

  void floating(const std::string& type, double limit) {
    if (const auto* row = run_.find("peak/" + type))
      lines_.push_back({"", type, figure(*row), share_of(row->per_second(row->flops), limit, "FLOP/s")});
  }

  /// The fastest strategy for the largest problem that was also run the usual way.
  void pipeline() {
    const measurement* usual = nullptr;
    for (const auto& row : run_.rows) {
      if (row.name.starts_with("pipeline/") && row.name.contains("/write_read/") &&
          (usual == nullptr || row.bytes > usual->bytes))
        usual = &row;
    }
    if (usual == nullptr) return;
    const auto kernel = usual->name.substr(0, usual->name.rfind("/write_read/") + 1);
    const auto* best = usual;
    for (const auto& row : run_.rows) {
      if (row.name.starts_with(kernel) && row_name::of(row.name).size == row_name::of(usual->name).size &&
          row.real_time() < best->real_time())
        best = &row;
    }
    lines_.push_back(
        {"", "best pipeline", figure(*best),
         best->name +
             (best == usual ? "" : fmt::format(", {:.1f} times write_read", usual->real_time() / best->real_time()))});
  }

  const run_result& run_;
  std::vector<cells> lines_;
};

/// What a user copies into a host program: the winner at each tuned kernel's largest size.
std::string winners(const run_result& run) {
  std::map<std::string, const measurement*> last;
  for (const auto& row : run.rows) {
    if (row.tuning && row.name.starts_with("kernel/")) last[row.name.substr(0, row.name.rfind("/tuned/"))] = &row;
  }
  std::string text;
  for (const auto& [kernel, row] : last) {
    const auto& chosen = row->chosen;
    text += fmt::format("  Fastest for {}:\n", printable(row->name));
    if (const auto options = printable(row->tuning.value_or(tuning_report{}).options); !options.empty())
      text +=
          fmt::format("    const char* options = \"{}\";\n", replaced(replaced(options, "\\", "\\\\"), "\"", "\\\""));
    // The launches of a sequence may have local sizes of their own.
    if (chosen.local.empty() && !row->phases.empty()) continue;
    text += chosen.local.empty() ? "    const size_t* local = NULL;\n"
                                 : fmt::format("    const size_t local[] = {{{}}};\n", fmt::join(chosen.local, ", "));
  }
  return text;
}

std::string conditions(const run_result& run) {
  const auto& seen = run.telemetry;
  cells parts;
  for (const auto& [key, form] : {std::pair("clock_mhz", "clock {} MHz"),
                                  {"memory_clock_mhz", "memory {} MHz"},
                                  {"temperature", "{} °C"},
                                  {"power_limit", "power limit {} W"}}) {
    if (!seen.ranges.contains(key)) continue;
    const auto low = std::lround(seen.ranges.at(key).low), high = std::lround(seen.ranges.at(key).high);
    parts.push_back(
        fmt::format(fmt::runtime(form), low == high ? std::to_string(low) : fmt::format("{} to {}", low, high)));
  }
  if (const auto others = seen.other_processes.value_or(0); others > 0)
    parts.push_back(fmt::format("{} other process{} on the card", others, others == 1 ? "" : "es"));
  auto text = parts.empty() ? "" : fmt::format("  {}: {}.\n", seen.sensor, fmt::join(parts, ", "));
  std::map<std::string, std::size_t> causes;
  for (const auto& row : run.rows) ++causes[row.throttled];
  for (const auto& [cause, count] : causes) {
    if (!cause.empty()) text += fmt::format("  Throttled by {}: {}.\n", cause, counted(count, "row"));
  }
  return text;
}

}  // namespace

std::string summary(const run_result& run) {
  auto text = heading(run.device) + "\n" + align_columns(summary_writer(run).lines(), "llrl");
  if (!run.settings.kernels.empty()) text += winners(run);
  std::map<status, int> counts;
  for (const auto& row : run.unmeasured) ++counts[row.outcome];
  text += fmt::format("  {} checked and measured in {:.1f} s", counted(run.rows.size(), "row"), run.duration);
  if (const auto unstable = std::ranges::count_if(run.rows, &measurement::unstable); unstable > 0)
    text += fmt::format(", {} of them unstable (~)", unstable);
  for (const auto& [outcome, count] : counts) text += fmt::format("; {} {}", count, name_of(outcome));
  text += ".\n" + conditions(run);
  if (std::ranges::any_of(run.rows, [](const measurement& row) { return row.tuning && row.tuning->cut_short; }))
    text +=
        "  A search was cut short. Raise --tune-budget, and give --tune-journal to go on from one run to the next.\n";
  if (run.other_load > std::max(0.25, disturbing_load * run.host.cpus)) {
    text += fmt::format("  The machine was disturbed: other programs kept {:.1f} of its {} cores busy.\n",
                        run.other_load, run.host.cpus);
  }
  if (!run.complete) text += "  The run was interrupted, and is incomplete.\n";
  return text;
}

}  // namespace clgauge::cli
