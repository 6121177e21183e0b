#include "clgauge/results/gate.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "clgauge/analysis/pairs.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// Stands for the slowdown that would show on a row that was throttled.
constexpr double undetectable_ratio = 1e6;

/// Rounded up to what a report prints: a whole percent, or from ten times a whole factor.
double rounded_up(double ratio) { return ratio < 10 ? std::ceil(ratio * 100 - 1e-9) / 100 : std::ceil(ratio); }

std::string variant_text(const measurement& row) {
  return to_string(row.chosen).empty() ? "plain" : to_string(row.chosen);
}

std::vector<std::pair<double, std::size_t>> levels_of(std::vector<double> catches) {
  std::ranges::sort(catches);
  std::vector<std::pair<double, std::size_t>> levels;
  for (const std::size_t tenths : {9, 5}) {
    if (catches.empty()) break;
    const double level = rounded_up(catches[(catches.size() * tenths + 9) / 10 - 1]);
    const auto rows = std::ranges::count_if(catches, [&](double each) { return rounded_up(each) <= level; });
    if (level <= 1000 && (levels.empty() || level < levels.back().first)) levels.emplace_back(level, rows);
  }
  return levels;
}

/// A slowdown of everything can be plain although each row is too noisy to show it. Empty if there is none.
std::string slowdown_together(const comparison& device, double threshold) {
  std::vector<std::vector<double>> rows;
  for (const auto& row : device.rows) {
    if (row.log_ratios.size() >= fewest_pairs && row.threshold <= threshold && !row.too_short && !row.in_joules)
      rows.push_back(row.log_ratios);
  }
  if (rows.size() < 2) return "";
  const auto found = judge(rows_together(rows), threshold, false_alarms_together);
  if (found.kind != verdict::slower) return "";
  return fmt::format("{} rows together are slower, {} ({} to {})", rows.size(), format_change(found.ratio),
                     format_change(found.range.low), format_change(found.range.high));
}

}  // namespace

std::string name_of(const finding& kind) {
  constexpr std::array verdicts{"same", "faster", "slower", "inconclusive"};
  constexpr std::array presences{"new", "missing", "removed"};
  if (const auto* judged = std::get_if<verdict>(&kind)) return verdicts.at(static_cast<std::size_t>(*judged));
  if (const auto* outcome = std::get_if<status>(&kind)) return name_of(*outcome);
  return presences.at(static_cast<std::size_t>(std::get<presence>(kind)));
}

std::string kind_of(const measurement& row) {
  return fmt::format("{} {} {}", row.name.substr(0, row.name.find('/')), row.event_timed, row.negligible());
}

row_verdict with_times(const measurement& before, const measurement& after, const judgement& found, double base_time,
                       double threshold, bool by_host) {
  row_verdict row{after.name, found.kind, found.kind == verdict::slower, "",
                  found,      base_time,  base_time * found.ratio,       threshold};
  row.in_joules = after.in_joules;
  if (!before.throttled.empty()) row.remark("the base was throttled by " + before.throttled);
  if (!after.throttled.empty()) row.remark("throttled by " + after.throttled);
  if (!(found.ratio > 1 ? after : before).throttled.empty() && !row.is(verdict::same)) {
    auto unclear = found;
    unclear.least_significant = unclear.catches = undetectable_ratio;
    row.kind = unclear.kind = verdict::inconclusive;
    row.judged = unclear;
    row.fails = false;
  }
  if (before.name != after.name) row.remark("was " + before.name);
  row.too_short = !by_host && before.negligible() && after.negligible();
  if (row.too_short) row.remark("too short to time");
  if (to_string(before.chosen) != to_string(after.chosen))
    row.remark(fmt::format("the variant is {}, was {}", variant_text(after), variant_text(before)));
  if (std::abs(before.bytes + before.flops - after.bytes - after.flops) > 1e-6 * (before.bytes + before.flops))
    row.remark("its declared work differs");
  return row;
}

std::optional<row_verdict> without_times(const std::string& name, row_state base, row_state changed,
                                         const gate_rules& rules) {
  if (changed.measured) {
    return row_verdict{.name = name,
                       .kind = presence::added,
                       .note = base.unmeasured != nullptr ? "on the base: " + name_of(base.unmeasured->outcome) : "",
                       .one_sided = base.unmeasured == nullptr};
  }
  const auto outcome = changed.unmeasured != nullptr ? changed.unmeasured->outcome : status::unsupported;
  if (outcome == status::unsupported || outcome == status::interrupted) {
    if (!base.measured) return std::nullopt;
    if (outcome == status::unsupported && rules.is_removed(name)) return row_verdict{name, presence::removed};
    if (changed.unmeasured != nullptr)
      return row_verdict{name, presence::missing, true, name_of(outcome) + ": " + changed.unmeasured->reason};
    return row_verdict{.name = name,
                       .kind = presence::missing,
                       .fails = true,
                       .note = "if that is meant, declare it with --removed or --rename",
                       .one_sided = true};
  }
  const bool as_before = !base.measured && base.unmeasured != nullptr && base.unmeasured->outcome == outcome;
  return row_verdict{name, outcome, true, (as_before ? "on both sides: " : "") + changed.unmeasured->reason};
}

std::vector<std::string> differences_of(const device_info& base, const device_info& changed) {
  std::vector<std::string> found;
  for (const auto& [what, field] : {std::pair("device", &device_info::name),
                                    {"platform", &device_info::platform},
                                    {"driver", &device_info::driver}}) {
    if (base.*field != changed.*field) found.push_back(fmt::format("{}: {} -> {}", what, base.*field, changed.*field));
  }
  return found;
}

bool fails(const row_verdict& row, const gate_rules& rules) {
  return row.fails || (rules.strict && row.is(verdict::inconclusive));
}

gate_summary summary_of(std::span<const comparison> devices, const gate_rules& rules) {
  gate_summary summary;
  std::vector<double> catches;
  double logarithms = 0;
  std::size_t sensitive_rows = 0;
  bool failed = false, too_short = false, in_common = false;
  std::string together;
  for (const auto& device : devices) {
    if (together.empty()) together = slowdown_together(device, rules.limits.overall);
    for (const auto& row : device.rows) {
      failed = failed || fails(row, rules);
      in_common = in_common || !row.one_sided;
      too_short = too_short || row.too_short;
      if (!row.judged || row.too_short) continue;
      catches.push_back(row.judged->catches);
      logarithms += std::log(row.judged->ratio);
      sensitive_rows += row.is(verdict::faster) || row.is(verdict::slower) ||
                                row.judged->least_significant <= std::max(2.0, 1 + row.threshold)
                            ? 1
                            : 0;
    }
  }
  summary.compared = catches.size();
  summary.mean_ratio = std::exp(logarithms / std::max(static_cast<double>(summary.compared), 1.0));
  summary.catches = levels_of(std::move(catches));
  const bool complete = std::ranges::all_of(devices, &comparison::complete);
  if (!complete) {
    summary.cause = "a run was incomplete";
  } else if (!failed && !together.empty()) {
    summary.cause = together;
    summary.slower_together = true;
  } else if (summary.compared == 0) {
    summary.cause = too_short ? "nothing was compared, as the rows are too short to time"
                              : "nothing was compared, as no row was measured on both sides";
  } else if (2 * sensitive_rows <= summary.compared) {
    summary.cause =
        fmt::format("it could have seen a doubling on only {} of {}", sensitive_rows, counted(summary.compared, "row"));
  }
  // Sides without a row in common are a mistake in the command, not a regression.
  if (!complete || summary.slower_together || (failed && in_common)) {
    summary.outcome = gate_outcome::failed;
  } else if (!summary.cause.empty() && (failed || summary.compared > 0 || too_short || !rules.allow_no_base)) {
    summary.outcome = gate_outcome::undecided;
  }
  return summary;
}

}  // namespace clgauge
