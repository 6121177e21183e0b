#include "clgauge/platform/host.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <thread>
#include <utility>

#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/control_group.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {
namespace {

std::size_t allowed_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

std::size_t free_host_memory() {
  return std::min(read_system_number("/proc/meminfo", "MemAvailable:") * kibi,
                  control_group().free_memory().value_or(SIZE_MAX));
}

std::size_t usable_cores() {
  static const auto cores =
      std::min(allowed_cores(), static_cast<std::size_t>(std::ceil(control_group().cpu_quota().value_or(CPU_SETSIZE))));
  return cores;
}

std::size_t host_cache_bytes() {
  // sysconf would tell a virtual machine of the whole socket's caches.
  std::map<std::string, std::size_t> caches;
  for (unsigned cpu = 0; cpu < std::thread::hardware_concurrency(); ++cpu) {
    for (const auto* level : {"index2", "index3"}) {
      const auto cache = sysfs() / ("devices/system/cpu/cpu" + std::to_string(cpu)) / "cache" / level;
      caches[level + read_system_line(cache / "shared_cpu_list")] = read_system_number(cache / "size") * kibi;
    }
  }
  std::map<std::string, std::size_t> levels;
  for (const auto& [name, bytes] : caches) levels[name.substr(0, 6)] += bytes;
  return std::max(levels["index2"], levels["index3"]);
}

void prefer_huge_pages(std::span<std::byte> memory) {
  void* start = memory.data();
  auto bytes = memory.size();
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

void fault_in(std::span<std::byte> memory) {
  prefer_huge_pages(memory);
  parallel_for(memory.size(), std::min(huge_page, memory.size() / 4 + 1), [&](std::size_t first, std::size_t last) {
    for (auto at = first; at < last; at += 4 * kibi) memory[at] = {};
  });
}

void release_freed_memory() { malloc_trim(0); }

double link_limit(const std::string& pci_address) {
  if (pci_address.empty()) return 0;
  std::error_code absent;
  auto port = std::filesystem::canonical(sysfs() / "bus/pci/devices" / pci_address, absent);
  if (absent) return 0;
  // AMD's and Intel's GPUs sit behind a switch on their own card, whose upstream port has the link to the host.
  const auto vendor_of = [](const std::filesystem::path& function) { return read_system_line(function / "vendor"); };
  if (const auto upstream = port.parent_path().parent_path(); vendor_of(port.parent_path()) == vendor_of(port) &&
                                                              vendor_of(upstream) == vendor_of(port) &&
                                                              !vendor_of(upstream.parent_path()).empty())
    port = upstream;
  const auto attribute = [&](const char* name) { return std::strtod(read_system_line(port / name).c_str(), nullptr); };
  // The card's best, not its present speed: an idle link slows down, and a slow slot is what a user wants to see.
  const double gigatransfers = attribute("max_link_speed");
  const double coding = gigatransfers < 8 ? 8.0 / 10 : 128.0 / 130;
  const double lanes = attribute("max_link_width");
  return lanes <= 32 ? gigatransfers * 1e9 * coding / 8 * lanes : 0;
}

seconds others_cpu_time() {
  std::istringstream fields(read_system_line("/proc/stat"));
  std::string title;
  double user = 0, nice = 0, system = 0, idle = 0, waiting = 0, irq = 0, soft_irq = 0, stolen = 0;
  fields >> title >> user >> nice >> system >> idle >> waiting >> irq >> soft_irq >> stolen;
  seconds total((user + nice + system + stolen) / static_cast<double>(sysconf(_SC_CLK_TCK)));
  for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage used{};
    getrusage(whose, &used);
    for (const auto& time : {used.ru_utime, used.ru_stime})
      total -= std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  }
  return total;
}

bool confined_to_some_cores() { return std::cmp_not_equal(allowed_cores(), sysconf(_SC_NPROCESSORS_ONLN)); }

}  // namespace clgauge
