#include "clgauge/results/comparison.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/pattern.hpp"
#include "clgauge/results/store.hpp"

namespace clgauge {
namespace {

/// The chance of a false `slower` among all rows, if the runs scatter as the model has it.
constexpr double false_alarms = 0.02;
/// The host's times mean the same by every method, but their samples are not taken alike. This is well above what that
/// has been seen to do.
constexpr double least_threshold_across_methods = 1;

/// One row over one side's runs, oldest first.
struct row_series {
  row_series(const device_runs& runs, const std::string& name) {
    for (const auto* run : runs) {
      if (const auto* row = run->find(name)) measured.push_back(row);
      const auto other = std::ranges::find(run->unmeasured, name, &unmeasured_row::name);
      if (other != run->unmeasured.end() && (unmeasured == nullptr || unmeasured->outcome == status::unsupported))
        unmeasured = &*other;
    }
  }

  [[nodiscard]] bool all_timed_by(bool events) const {
    return std::ranges::all_of(measured, [&](const measurement* row) { return row->event_timed == events; });
  }

  /// Rounds are stored by a row's own timer only. For the host's, they are moved to its median.
  [[nodiscard]] runs_of_rounds rounds(bool by_host) const {
    runs_of_rounds all;
    for (const auto* row : measured) {
      for (auto& time : all.emplace_back(row->rounds))
        time = by_host ? time * row->host_time / row->real_time() : row->meaningful(time);
    }
    return all;
  }

  std::vector<const measurement*> measured;
  const unmeasured_row* unmeasured = nullptr;
};

struct timed_row {
  std::size_t place;
  runs_of_rounds base, changed;
  double threshold;
};

/// A row that is yet to be judged, with a note of what else differs between its sides.
row_verdict with_remarks(const row_series& base, const row_series& changed, bool by_host, bool same_method) {
  const auto& before = *base.measured.back();
  const auto& after = *changed.measured.back();
  row_verdict row{after.name};
  if (by_host) row.remark(same_method ? timers_differ : "the timing methods differ, so these are the host's times");
  if (!by_host && before.negligible() && after.negligible()) row.remark("too short to time");
  if (before.tuning && to_string(before.chosen) != to_string(after.chosen))
    row.remark(
        fmt::format("tuned to {}, was {} (run --pin avoids that)", to_string(after.chosen), to_string(before.chosen)));
  if (std::abs(before.bytes + before.flops - after.bytes - after.flops) > 1e-6 * (before.bytes + before.flops))
    row.remark("its declared work differs");
  return row;
}

std::vector<std::string> names_in(const device_runs& base, const device_runs& changed) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  // A row that only older baselines have was retired on purpose.
  auto runs = changed;
  runs.insert(runs.begin(), base.back());
  for (const auto* run : runs) {
    const auto add = [&](const auto& row) {
      if (seen.insert(row.name).second) names.push_back(row.name);
    };
    std::ranges::for_each(run->rows, add);
    std::ranges::for_each(run->unmeasured, add);
  }
  return names;
}

void judge_rows(const std::vector<timed_row>& timed, std::size_t devices, comparison& result) {
  std::vector<double> moves;
  moves.reserve(timed.size());
  for (const auto& each : timed) moves.push_back(from_runs(each.base, each.changed, 0).log_ratio);
  const double drift = drift_across_rows(moves);
  for (const auto& each : timed) {
    auto& row = result.rows[each.place];
    row.threshold = each.threshold;
    const auto found = judge(from_runs(each.base, each.changed, drift), row.threshold,
                             false_alarms / static_cast<double>(timed.size() * devices));
    row.decide(found);
    for (const auto& run : each.base) row.base_time += std::log(median(run)) / static_cast<double>(each.base.size());
    row.base_time = std::exp(row.base_time);
    row.new_time = row.base_time * found.ratio;
    for (const auto& run : each.changed) row.units += run.size();
    const auto runs = 2 / (1 / static_cast<double>(each.base.size()) + 1 / static_cast<double>(each.changed.size()));
    if (found.kind == verdict::inconclusive)
      row.remark(fmt::format("about {:.0f} runs a side would settle it, or ab", std::ceil(runs * found.data_needed)));
  }
}

/// Those of that timing method, or without any, those of the newest one's.
device_runs of_one_method(device_runs runs, int method) {
  if (runs.empty()) return runs;
  if (std::ranges::count(runs, method, &run_result::method) == 0) method = runs.back()->method;
  std::erase_if(runs, [&](const run_result* run) { return run->method != method; });
  return runs;
}

comparison compare_device(const device_runs& all_base, const device_runs& all_changed, std::size_t devices,
                          const thresholds& limits) {
  const int method = (all_changed.empty() ? all_base : all_changed).back()->method;
  const auto base = of_one_method(all_base, method);
  const auto changed = of_one_method(all_changed, method);
  const bool same_method = base.back()->method == method;
  comparison result{(changed.empty() ? base : changed).back()->device.name};
  if (!changed.empty()) {
    result.differences = differences_of(base.back()->device, changed.back()->device);
    for (const auto& [what, before, after] : {std::tuple("host", base.back()->host.name, changed.back()->host.name),
                                              {"clgauge", base.back()->version, changed.back()->version}}) {
      if (before != after) result.differences.push_back(fmt::format("{}: {} -> {}", what, before, after));
    }
  }
  if (!same_method) {
    result.differences.push_back(fmt::format(
        "timing method: {} -> {}; only a doubling counts until there is a new baseline", base.back()->method, method));
  }
  result.complete =
      std::ranges::all_of(base, &run_result::complete) && std::ranges::all_of(changed, &run_result::complete);
  std::vector<timed_row> timed;
  for (const auto& name : names_in(base, changed)) {
    const row_series before(base, name);
    const row_series after(changed, name);
    // One wrong run is enough to fail the new side.
    const bool usable =
        !after.measured.empty() && (after.unmeasured == nullptr || after.unmeasured->outcome == status::unsupported);
    if (usable && !before.measured.empty()) {
      const bool by_host = !same_method || (!(before.all_timed_by(true) && after.all_timed_by(true)) &&
                                            !(before.all_timed_by(false) && after.all_timed_by(false)));
      timed.push_back({result.rows.size(), before.rounds(by_host), after.rounds(by_host),
                       std::max(limits.of(name), same_method ? 0 : least_threshold_across_methods)});
      result.rows.push_back(with_remarks(before, after, by_host, same_method));
    } else if (auto row =
                   without_times(name, {!before.measured.empty(), before.unmeasured}, {usable, after.unmeasured})) {
      result.rows.push_back(std::move(*row));
    }
  }
  judge_rows(timed, devices, result);
  return result;
}

}  // namespace

void thresholds::add(const std::string& text) {
  const auto equals = text.rfind('=');
  const auto number = text.substr(equals == std::string::npos ? 0 : equals + 1);
  char* rest = nullptr;
  const double percent = std::strtod(number.c_str(), &rest);
  if (!(percent > 0 && percent <= 1e6) || (*rest != '\0' && std::string_view(rest) != "%")) {
    throw input_error(fmt::format(
        "--threshold: '{}' is neither a positive percentage such as 5, nor a pattern with one such as ^dispatch/=20",
        text));
  }
  if (equals == std::string::npos) {
    overall = percent / 100;
  } else {
    by_pattern.emplace_back(row_pattern(text.substr(0, equals)), percent / 100);
  }
}

double thresholds::of(const std::string& row) const {
  double found = overall;
  for (const auto& [pattern, share] : by_pattern) found = std::regex_search(row, pattern) ? share : found;
  return found;
}

std::string name_of(const finding& kind) {
  constexpr std::array verdicts{"same", "faster", "slower", "inconclusive"};
  if (const auto* judged = std::get_if<verdict>(&kind)) return verdicts.at(static_cast<std::size_t>(*judged));
  if (const auto* outcome = std::get_if<status>(&kind)) return name_of(*outcome);
  return kind == finding(presence::added) ? "new" : "missing";
}

void row_verdict::decide(const judgement& found) {
  kind = found.kind;
  fails = found.kind == verdict::slower;
  judged = found;
}

bool fails(const row_verdict& row, bool strict) { return row.fails || (strict && row.is(verdict::inconclusive)); }

bool passes(std::span<const comparison> devices, bool strict) {
  return std::ranges::all_of(devices, [&](const comparison& each) {
    return each.complete && std::ranges::none_of(each.rows, [&](const row_verdict& row) { return fails(row, strict); });
  });
}

std::optional<row_verdict> without_times(const std::string& name, row_state base, row_state changed) {
  if (changed.measured)
    return row_verdict{name, presence::added, false,
                       base.unmeasured != nullptr ? "it was " + name_of(base.unmeasured->outcome) : ""};
  const auto outcome = changed.unmeasured != nullptr ? changed.unmeasured->outcome : status::unsupported;
  if (outcome == status::unsupported || outcome == status::interrupted) {
    if (!base.measured) return std::nullopt;
    return row_verdict{name, presence::missing, true,
                       changed.unmeasured != nullptr ? name_of(outcome) + ": " + changed.unmeasured->reason : ""};
  }
  const bool as_before = !base.measured && base.unmeasured != nullptr && base.unmeasured->outcome == outcome;
  return row_verdict{name, outcome, !as_before, (as_before ? "as before: " : "") + changed.unmeasured->reason};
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

std::vector<comparison> compare_runs(const std::vector<run_result>& base, const std::vector<run_result>& changed,
                                     const thresholds& limits) {
  const auto before = by_device(base);
  auto after = by_device(changed);
  std::vector<comparison> devices;
  devices.reserve(before.size());
  // One device on each side is compared whatever it is called.
  for (const auto& [key, runs] : before)
    devices.push_back(compare_device(runs, before.size() == 1 && after.size() == 1 ? after.begin()->second : after[key],
                                     before.size(), limits));
  const auto in_common = [](const row_verdict& row) {
    return !row.is(presence::added) && (!row.is(presence::missing) || !row.note.empty());
  };
  if (std::ranges::none_of(devices,
                           [&](const comparison& each) { return std::ranges::any_of(each.rows, in_common); })) {
    throw input_error("the two sides have no row of one device in common");
  }
  return devices;
}

}  // namespace clgauge
