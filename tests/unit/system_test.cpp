// What is read from /proc and /sys, on made-up trees.
#include <fstream>
#include <map>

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

TEST(ControlGroup, TheTightestLimitsOfVersionTwoCount) {
  const auto root = tree({{"proc/self/cgroup", "0::/job/step"},
                          {"sys/fs/cgroup/job/cpu.max", "150000 100000"},
                          {"sys/fs/cgroup/job/memory.max", "5000"},
                          {"sys/fs/cgroup/job/memory.stat", "file 7\nanon 1000"},
                          {"sys/fs/cgroup/job/step/cpu.max", "max 100000"},
                          {"sys/fs/cgroup/job/step/memory.max", "max"}});
  EXPECT_EQ(control_group(*root).cpu_quota(), 1.5);
  EXPECT_EQ(control_group(*root).free_memory(), 4000);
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
  EXPECT_EQ(control_group(*root).cpu_quota(), 0.5);
  EXPECT_EQ(control_group(*root).free_memory(), 3000);
  EXPECT_EQ(control_group(*root / "none").cpu_quota(), std::nullopt);
}

}  // namespace
}  // namespace clgauge
