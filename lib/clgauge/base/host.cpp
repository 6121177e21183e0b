#include "clgauge/base/host.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <thread>

#include "clgauge/base/files.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// The word after `key` in a file of keys and values, or nothing.
std::string value_of(const std::filesystem::path& file, std::string_view key) {
  std::ifstream words(file);
  for (std::string word; words >> word;) {
    if (word == key && words >> word) return word;
  }
  return {};
}

std::size_t number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

}  // namespace

std::size_t free_host_memory() {
  auto free = number(value_of("/proc/meminfo", "MemAvailable:")) * kibi;
  const auto membership = read_system_line("/proc/self/cgroup");
  if (!membership.starts_with("0::")) return free;
  for (auto group = std::filesystem::path("/sys/fs/cgroup" + membership.substr(3)); group != "/sys/fs";
       group = group.parent_path()) {
    const auto limit = number(read_system_line(group / "memory.max"));  // "max" reads as 0
    if (limit > 0) free = std::min(free, limit - std::min(limit, number(value_of(group / "memory.stat", "anon"))));
  }
  return free;
}

std::size_t host_cache_bytes() {
  // sysconf would tell a virtual machine of the whole socket's caches.
  std::map<std::string, std::size_t> caches;
  for (unsigned cpu = 0; cpu < std::thread::hardware_concurrency(); ++cpu) {
    for (const auto* level : {"index2", "index3"}) {
      const auto cache = std::filesystem::path("/sys/devices/system/cpu/cpu" + std::to_string(cpu)) / "cache" / level;
      caches[level + read_system_line(cache / "shared_cpu_list")] = number(read_system_line(cache / "size")) * kibi;
    }
  }
  std::map<std::string, std::size_t> levels;
  for (const auto& [name, bytes] : caches) levels[name.substr(0, 6)] += bytes;
  return std::max(levels["index2"], levels["index3"]);
}

}  // namespace clgauge
