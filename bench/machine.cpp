#include "machine.hpp"

#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <ctime>
#include <sstream>

#include "clgauge/base/files.hpp"

namespace clgauge::cli {
namespace {

/// The CPU time of the whole machine, with what a hypervisor took, less this program's own.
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

}  // namespace

host_info describe_host() {
  const auto& cpu = benchmark::CPUInfo::Get();
  host_info host{benchmark::SystemInfo::Get().name,
                 cpu.num_cpus,
                 static_cast<int>(std::lround(cpu.cycles_per_second / 1e6)),
                 {},
                 cpu.load_avg};
  for (const auto& cache : cpu.caches) host.caches.push_back({cache.type, cache.level, cache.size, cache.num_sharing});
  return host;
}

std::string utc_now(const char* format) {
  const auto now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, gmtime_r(&now, &parts))};
}

load_meter::load_meter() : others_at_start_(others_cpu_time()) {}

double load_meter::other_load() const {
  // The kernel counts in ticks, which blur a short run.
  return std::max(0.0, std::round((others_cpu_time() - others_at_start_ - seconds(0.05)) / elapsed() * 100) / 100);
}

}  // namespace clgauge::cli
