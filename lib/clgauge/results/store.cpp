#include "clgauge/results/store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/pattern.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/results/json.hpp"

namespace clgauge {

std::vector<std::filesystem::path> result_files_in(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  if (std::filesystem::is_directory(path)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".json" && !entry.path().filename().string().starts_with('.'))
        files.push_back(entry.path());
    }
    if (files.empty()) throw input_error(fmt::format("{} has no .json file", path.string()));
    std::ranges::sort(files);
  } else {
    files = {path};
  }
  return files;
}

std::vector<run_result> load_runs(const std::filesystem::path& path) {
  const auto files = result_files_in(path);
  std::vector<run_result> runs(files.size());
  parallel_for(files.size(), 1, [&](std::size_t at, std::size_t) {
    runs[at] = from_json_text(read_file(files[at], 256 * mebi), files[at].string());
  });
  std::ranges::stable_sort(runs, {}, &run_result::date);
  return runs;
}

std::vector<run_result> load_runs(const std::filesystem::path& path, const std::string& filter) {
  const row_filter wanted(filter);
  auto runs = load_runs(path);
  if (filter.empty()) return runs;
  for (auto& run : runs) {
    wanted.apply(run.rows, &measurement::name);
    wanted.apply(run.unmeasured, &unmeasured_row::name);
  }
  if (std::ranges::all_of(runs, [](const run_result& run) { return run.rows.empty() && run.unmeasured.empty(); })) {
    throw input_error("no row of " + path.string() + " matches the filter '" + filter + "'");
  }
  return runs;
}

std::string device_key(const device_info& device) {
  return device.device_index == 0 ? device.name : fmt::format("{} #{}", device.name, device.device_index);
}

std::map<std::string, device_runs> by_device(const std::vector<run_result>& runs) {
  std::map<std::string, device_runs> groups;
  for (const auto& run : runs) groups[device_key(run.device)].push_back(&run);
  return groups;
}

}  // namespace clgauge
