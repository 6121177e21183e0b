#include "clgauge/platform/control_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace clgauge {

std::vector<std::filesystem::path> control_group::folders(std::string_view controller) const {
  std::vector<std::filesystem::path> found;
  std::ifstream lines(membership_);
  // Each line is ID:CONTROLLERS:PATH, and version 2 names no controller.
  for (std::string id, names, path; getline(getline(getline(lines, id, ':'), names, ':'), path);) {
    if (!names.empty() && !fmt::format(",{},", names).contains(fmt::format(",{},", controller))) continue;
    auto folder = found.emplace_back(root_ / (names.empty() ? "" : controller));
    for (const auto& part : std::filesystem::path(path).relative_path()) found.push_back(folder /= part);
  }
  return found;
}

std::optional<std::size_t> control_group::free_memory() const {
  std::optional<std::size_t> free;
  for (const auto& folder : folders("memory")) {
    for (const auto& [file, held] : {std::pair("memory.max", "anon"), {"memory.limit_in_bytes", "total_rss"}}) {
      const auto limit = read_system_number(folder / file);  // "max" reads as 0
      if (limit == 0) continue;
      const auto left = limit - std::min(limit, read_system_number(folder / "memory.stat", held));
      free = std::min(free.value_or(left), left);
    }
  }
  return free;
}

std::optional<double> control_group::cpu_quota() const {
  std::optional<double> cores;
  for (const auto& folder : folders("cpu")) {
    std::istringstream numbers(read_system_line(folder / "cpu.max") + read_system_line(folder / "cpu.cfs_quota_us") +
                               " " + read_system_line(folder / "cpu.cfs_period_us"));
    double quota = 0, period = 0;
    if (numbers >> quota >> period && quota > 0 && period > 0)
      cores = std::min(cores.value_or(quota / period), quota / period);
  }
  return cores;
}

std::size_t control_group::quota_stops() const {
  std::size_t stops = 0;
  for (const auto& folder : folders("cpu")) stops += read_system_number(folder / "cpu.stat", "nr_throttled");
  return stops;
}

}  // namespace clgauge
