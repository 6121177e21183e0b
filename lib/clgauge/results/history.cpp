#include "clgauge/results/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>
#include <set>
#include <utility>

#include "clgauge/analysis/change_points.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/results/store.hpp"

namespace clgauge {
namespace {

/// All that is kept of a row: a long history's whole rows would not fit into memory.
struct reading {
  const std::string* name;
  const std::string* variant;  ///< of a tuned row
  double time, host_time;
  bool event_timed, in_joules;
};

/// Runs without their rows, oldest first, and the readings of each.
class stored_readings {
 public:
  explicit stored_readings(std::span<const std::filesystem::path> files) : runs(files.size()) {
    std::mutex guard;
    for_each_run(files, [&](std::size_t at, run_result run) {
      auto rows = std::exchange(run.rows, {});
      append_energy_rows(rows);
      run.file = files[at];
      run.unmeasured.clear();
      run.device.features.clear();
      const std::scoped_lock lock(guard);
      auto& own = readings_[run.file];
      own.reserve(rows.size());
      for (const auto& row : rows) {
        if (!row.throttled.empty()) continue;
        own.push_back({kept(row.name), row.tuning ? kept(to_string(row.chosen)) : nullptr,
                       row.meaningful(row.real_time()), row.host_time, row.event_timed, row.in_joules});
      }
      runs[at] = std::move(run);
    });
    std::erase_if(runs, [](const run_result& run) { return run.file.empty(); });
    std::ranges::stable_sort(runs, {}, &run_result::date);
  }

  [[nodiscard]] const std::vector<reading>& of(const run_result& run) const { return readings_.at(run.file); }

  std::vector<run_result> runs;

 private:
  const std::string* kept(const std::string& text) { return &*texts_.insert(text).first; }

  std::set<std::string> texts_;
  std::map<std::string, std::vector<reading>> readings_;  ///< by file
};

struct row_readings {
  std::string name;
  std::vector<std::pair<const run_result*, const reading*>> points;
};

/// Each timing method has a series of its own, so that the step from one to the next is no change.
std::vector<row_readings> series_of(const device_series& device, const stored_readings& stored) {
  std::map<std::pair<std::string_view, int>, row_readings> rows;
  for (const auto* run : device.runs) {
    for (const auto& row : stored.of(*run)) rows[{*row.name, run->method}].points.emplace_back(run, &row);
  }
  std::vector<row_readings> all;
  all.reserve(rows.size());
  for (auto& [key, series] : rows) all.push_back({std::string(key.first), std::move(series.points)});
  return all;
}

/// A change is placed to within a run or two, so its cause is looked for that far on either side.
std::vector<std::string> causes(const row_readings& series, std::size_t index) {
  const auto& points = series.points;
  auto found =
      differences_of(points[index - shortest_level].first->device, points[index + shortest_level - 1].first->device);
  const auto* before = points[index - 1].second->variant;
  const auto* after = points[index].second->variant;
  if (before != nullptr && after != nullptr && before != after)
    found.push_back(fmt::format("variant: {} -> {}", *before, *after));
  return found;
}

std::vector<row_change> changes_of(const std::string& device, const row_readings& series, double threshold) {
  const auto& points = series.points;
  const bool mixed = std::ranges::any_of(
      points, [&](const auto& each) { return each.second->event_timed != points[0].second->event_timed; });
  std::vector<double> times(points.size());
  std::ranges::transform(points, times.begin(),
                         [&](const auto& each) { return mixed ? each.second->host_time : each.second->time; });
  std::vector<row_change> changes;
  for (const auto& point : find_change_points(times, threshold)) {
    auto notes = causes(series, point.index);
    const auto& run = *points[point.index].first;
    if (mixed) notes.emplace_back(timers_differ);
    if (run.method == unchecked_method) notes.emplace_back("unchecked");
    changes.push_back({device, series.name, point.before, point.after, run.date, run.label,
                       fmt::format("{}", fmt::join(notes, "; ")), points[0].second->in_joules});
  }
  return changes;
}

}  // namespace

history find_changes(std::span<const std::filesystem::path> files, const std::string& filter,
                     const thresholds& limits) {
  const row_filter wanted(filter);
  const stored_readings stored(files);
  history result;
  for (const auto& run : stored.runs) {
    result.runs.emplace_back(run.file);
    result.checked = result.checked && run.method != unchecked_method;
  }
  bool any_row = false;
  for (const auto& device : by_device(stored.runs)) {
    auto rows = series_of(device, stored);
    wanted.apply(rows, &row_readings::name);
    any_row = any_row || !rows.empty();
    std::vector<std::vector<row_change>> found(rows.size());
    parallel_for(rows.size(), 1, [&](std::size_t at, std::size_t) {
      found[at] = changes_of(device.title, rows[at], limits.of(rows[at].name));
    });
    const auto first = std::ssize(result.changes);
    for (auto& own : found) std::ranges::move(own, std::back_inserter(result.changes));
    std::ranges::stable_sort(result.changes.begin() + first, result.changes.end(), {}, &row_change::date);
  }
  if (!any_row && !filter.empty()) throw input_error("no row matches the filter '" + filter + "'");
  return result;
}

}  // namespace clgauge
