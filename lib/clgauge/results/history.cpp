#include "clgauge/results/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/analysis/change_points.hpp"
#include "clgauge/results/store.hpp"

namespace clgauge {
namespace {

struct reading {
  const run_result* run;
  const measurement* row;
};

/// A change is placed to within a run or two, so its cause is looked for that far on either side.
std::vector<std::string> causes(const std::vector<reading>& series, std::size_t index) {
  const auto& before = series[index - shortest_level];
  const auto& after = series[index + shortest_level - 1];
  auto found = differences_of(before.run->device, after.run->device);
  if (before.row->tuning && to_string(series[index - 1].row->chosen) != to_string(series[index].row->chosen)) {
    found.push_back(fmt::format("variant: {} -> {}", to_string(series[index - 1].row->chosen),
                                to_string(series[index].row->chosen)));
  }
  return found;
}

void add_changes(const std::string& device, const std::vector<reading>& series, double threshold,
                 std::vector<row_change>& changes) {
  const bool mixed = std::ranges::any_of(
      series, [&](const reading& each) { return each.row->event_timed != series[0].row->event_timed; });
  std::vector<double> times(series.size());
  std::ranges::transform(series, times.begin(), [&](const reading& each) {
    return mixed ? each.row->host_time : each.row->meaningful(each.row->real_time());
  });
  for (const auto& point : find_change_points(times, threshold)) {
    auto notes = causes(series, point.index);
    if (mixed) notes.emplace_back(timers_differ);
    const auto& [run, row] = series[point.index];
    changes.push_back({device, row->name, point.before, point.after, run->date, run->label,
                       fmt::format("{}", fmt::join(notes, "; "))});
  }
}

}  // namespace

std::vector<row_change> find_changes(const std::vector<run_result>& runs, const thresholds& limits) {
  std::vector<row_change> changes;
  for (const auto& [device, own] : by_device(runs)) {
    // Each timing method has a series of its own, so that the step from one to the next is no change.
    std::map<std::pair<std::string_view, int>, std::vector<reading>> rows;
    for (const auto* run : own) {
      for (const auto& row : run->rows) rows[{row.name, run->method}].push_back({run, &row});
    }
    const auto first = std::ssize(changes);
    for (const auto& [key, series] : rows) add_changes(device, series, limits.of(std::string(key.first)), changes);
    std::ranges::stable_sort(changes.begin() + first, changes.end(), {}, &row_change::date);
  }
  return changes;
}

}  // namespace clgauge
