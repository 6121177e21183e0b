#include "clgauge/results/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/results/json.hpp"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

auto identity_of(const device_info& device) { return std::tie(device.name, device.device_index, device.platform); }

/// More changes of version than an upgrade and a way back for each would make.
bool drivers_take_turns(const std::vector<const run_result*>& runs) {
  std::set<std::string_view> versions{runs.front()->device.driver};
  std::size_t changes = 0;
  for (std::size_t at = 1; at < runs.size(); ++at) {
    versions.insert(runs[at]->device.driver);
    changes += runs[at]->device.driver != runs[at - 1]->device.driver ? 1 : 0;
  }
  return changes > 2 * (versions.size() - 1);
}

}  // namespace

std::vector<fs::path> result_files_in(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    const auto name = lower_case(entry->path().filename().string());
    if (name.starts_with('.') || name == "reference") {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".json") && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) throw input_error(fmt::format("{} has no .json file", path.string()));
  std::ranges::sort(files);
  std::set<fs::path> seen;
  std::erase_if(files, [&](const fs::path& file) { return !seen.insert(fs::weakly_canonical(file)).second; });
  return files;
}

void for_each_run(std::span<const fs::path> files, const std::function<void(std::size_t, run_result)>& take) {
  std::atomic_bool any = false;
  parallel_for(files.size(), 1, [&](std::size_t at, std::size_t) {
    auto run = from_json_text(read_file(files[at], 256 * mebi), files[at].string());
    if (!run) return;
    any = true;
    take(at, std::move(*run));
  });
  if (!any && !files.empty())
    throw input_error(files[0].string() + ": it is the report of a gate or a history, not a result file");
}

std::vector<run_result> load_runs(std::span<const fs::path> files) {
  std::vector<run_result> runs(files.size());
  for_each_run(files, [&](std::size_t at, run_result run) {
    runs[at] = std::move(run);
    runs[at].file = files[at];
  });
  std::erase_if(runs, [](const run_result& run) { return run.file.empty(); });
  std::ranges::stable_sort(runs, {}, &run_result::date);
  return runs;
}

bool same_device(const device_info& first, const device_info& second) {
  return identity_of(first) == identity_of(second);
}

std::vector<device_series> by_device(const std::vector<run_result>& runs) {
  std::map<decltype(identity_of({})), std::vector<const run_result*>> devices;
  for (const auto& run : runs) devices[identity_of(run.device)].push_back(&run);
  std::map<std::string, std::vector<const run_result*>> series;
  for (const auto& [identity, own] : devices) {
    const auto& device = own.front()->device;
    auto title = device.device_index == 0 ? device.name : fmt::format("{} #{}", device.name, device.device_index);
    const auto namesake = [&](const auto& other) {
      return std::get<0>(other.first) == device.name && std::get<2>(other.first) != device.platform;
    };
    if (std::ranges::any_of(devices, namesake)) title += ", " + device.platform;
    const bool apart = drivers_take_turns(own);
    for (const auto* run : own) series[apart ? title + ", " + run->device.driver : title].push_back(run);
  }
  std::vector<device_series> all;
  all.reserve(series.size());
  for (auto& [title, own] : series) all.push_back({title, std::move(own)});
  return all;
}

}  // namespace clgauge
