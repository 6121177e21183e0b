// What is read from the system and from a device's counters, on made-up files and figures.
#include <cmath>
#include <fstream>
#include <map>
#include <random>

#include "clgauge/analysis/bandwidth_curve.hpp"
#include "clgauge/measure/sustained_load.hpp"
#include "clgauge/platform/control_group.hpp"
#include "clgauge/platform/files.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

std::shared_ptr<const std::filesystem::path> tree(const std::map<std::string, std::string>& files) {
  auto root = temporary_name();
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((*root / name).parent_path());
    std::ofstream(*root / name) << text << '\n';
  }
  return root;
}

control_group group_in(const std::filesystem::path& root) {
  return control_group(root / "sys", root / "proc/self/cgroup");
}

TEST(ControlGroup, TheTightestLimitsOfVersionTwoCount) {
  const auto root = tree({{"proc/self/cgroup", "0::/job/step"},
                          {"sys/fs/cgroup/job/cpu.max", "150000 100000"},
                          {"sys/fs/cgroup/job/memory.max", "5000"},
                          {"sys/fs/cgroup/job/memory.stat", "file 7\nanon 1000"},
                          {"sys/fs/cgroup/job/step/cpu.max", "max 100000"},
                          {"sys/fs/cgroup/job/step/memory.max", "max"}});
  EXPECT_EQ(group_in(*root).cpu_quota(), 1.5);
  EXPECT_EQ(group_in(*root).free_memory(), 4000);
}

TEST(ControlGroup, SoDoThoseOfVersionOne) {
  const auto root = tree({{"proc/self/cgroup", "5:cpuset:/other\n4:memory:/job\n3:cpu,cpuacct:/job\n0::/"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"},
                          {"sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000"},
                          {"sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000"},
                          {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712"},
                          {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000"},
                          {"sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 2000"}});
  EXPECT_EQ(group_in(*root).cpu_quota(), 0.5);
  EXPECT_EQ(group_in(*root).free_memory(), 3000);
  EXPECT_EQ(group_in(*root / "none").cpu_quota(), std::nullopt);
}

TEST(BandwidthCurve, TheLastStepIsFoundThroughNoiseAndDisturbances) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const double cache = std::exp2(std::uniform_real_distribution(18.0, 28.0)(random));
    std::vector<bandwidth_point> curve;
    for (int step = 32; step <= 62; ++step) {
      const double bytes = std::exp2(step / 2.0);
      const double level = bytes < cache / 8 ? 5 : (bytes < cache ? 1.6 : 1);
      const double disturbance = step % 7 == trial % 7 ? 0.5 : 1;
      curve.push_back(
          {static_cast<std::size_t>(bytes), level * disturbance * std::normal_distribution(1.0, 0.02)(random)});
    }
    EXPECT_NEAR(std::log2(static_cast<double>(last_cache_bytes(curve)) / cache), 0, 0.8) << trial;
    for (auto& each : curve) each.rate = 1;
    EXPECT_EQ(last_cache_bytes(curve), 0);
  }
}

TEST(Power, IsTheSlopeOfTheCounterWithinThoseOfItsHalves) {
  const std::vector<energy_reading> readings{
      {seconds(1), 500}, {seconds(2), 600}, {seconds(3), 700}, {seconds(4), 900}};
  const auto watts = power_of(readings);
  EXPECT_THAT((std::vector{watts.range.low, watts.value, watts.range.high}),
              testing::Pointwise(testing::DoubleNear(1e-9), {100, 130, 200}));
}

}  // namespace
}  // namespace clgauge
