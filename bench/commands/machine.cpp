#include "commands/machine.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <ctime>

#include "clgauge/platform/host.hpp"

namespace clgauge::cli {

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
