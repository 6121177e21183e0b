// Where an application's device time went. Nothing has checked its launches, so none of this is ever a row of a result.
#pragma once

#include <map>
#include <optional>

#include "clgauge/device/info.hpp"
#include "clgauge/measure/sample.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/platform/observer_link.hpp"
#include "clgauge/profile/busy_time.hpp"

namespace clgauge {

/// Commands that are added up together.
struct command_class {
  command_kind kind = command_kind::launch;
  std::uint32_t kernel = 0;
  /// As in command_record. All 0 for the rest, once there are too many classes.
  std::array<std::uint64_t, 3> global{};
  std::array<std::uint32_t, 3> local{};

  auto operator<=>(const command_class&) const = default;
};

struct command_totals {
  std::uint64_t count = 0, bytes = 0;
  std::uint64_t time = 0, shortest = UINT64_MAX, longest = 0;  ///< in nanoseconds
};

struct profiled_device {
  device_info info;  ///< its name, platform, driver and index; all of it once the device has been audited
  std::map<command_class, command_totals> commands;
  busy_time busy;
  /// Why the times cannot be believed: any of them, or those of transfers.
  std::string clock_fault, transfer_clock_fault;
  /// Launches of one process, spread over its life.
  std::vector<sample> samples;
  pid_t sampled_process = 0;
  std::uint64_t launches = 0, sample_stride = 1;

  /// Holds the samples against the host's clock, and adds what a probe of the device found, if there was one.
  void audit(const std::optional<device_traits>& probed);
  [[nodiscard]] bool is_timed(command_kind kind) const {
    return clock_fault.empty() && (kind == command_kind::launch || transfer_clock_fault.empty());
  }
  /// In bytes a second; 0 for a mapping.
  [[nodiscard]] double rate_of(command_kind kind, const command_totals& totals) const;
  /// The costliest first.
  [[nodiscard]] std::vector<std::pair<command_class, command_totals>> ranking() const;
};

struct profile {
  static constexpr std::size_t most_classes = 10'000;
  static constexpr std::size_t longest_timeline = 1'000'000;

  struct kernel {
    std::size_t program = 0;
    std::string name;

    auto operator<=>(const kernel&) const = default;
  };

  /// On the host's clock, as in command_record.
  struct build {
    pid_t process;
    std::uint64_t began, ended;
  };

  /// Each returns the number by which commands name it.
  std::uint32_t add_queue(const device_info& device);
  std::uint32_t add_kernel(const kernel& named);
  void add_build(const build& done);
  void add(pid_t process, const command_record& command);

  std::vector<profiled_device> devices;
  std::vector<std::size_t> queues;  ///< the device of each
  std::vector<kernel> kernels{{0, "(unknown)"}};
  std::map<kernel, std::uint32_t> kernel_numbers;
  std::size_t builds = 0;
  seconds build_time{};
  seconds duration{};

  bool keeps_timeline = false;
  std::vector<command_record> timeline;
  std::vector<build> build_timeline;
};

/// The sides that a work size has, from an array that is 0 past them.
template <typename Sides>
std::vector<std::size_t> extents_of(const Sides& sides) {
  return {sides.begin(), std::ranges::find(sides, 0)};
}

/// "write"
std::string name_of(command_kind kind);

}  // namespace clgauge
