// The limits that a container or a batch system puts on this process, with either version of control groups.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "clgauge/platform/files.hpp"

namespace clgauge {

class control_group {
 public:
  explicit control_group(const std::filesystem::path& system = sysfs(),
                         std::filesystem::path membership = "/proc/self/cgroup")
      : root_(system / "fs/cgroup"), membership_(std::move(membership)) {}

  /// The bytes that its processes can still take, if there is a limit.
  [[nodiscard]] std::optional<std::size_t> free_memory() const;
  /// In cores, if there is one.
  [[nodiscard]] std::optional<double> cpu_quota() const;
  /// How often that has stopped it so far.
  [[nodiscard]] std::size_t quota_stops() const;

 private:
  /// Those of this process's group and of the groups above it, each of which may set a limit.
  [[nodiscard]] std::vector<std::filesystem::path> folders(std::string_view controller) const;

  std::filesystem::path root_, membership_;
};

}  // namespace clgauge
