// One timed unit of work, by the host's clock and by the device's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "clgauge/base/time.hpp"

namespace clgauge {

/// Nanoseconds of the device's clock, as its driver reports them.
struct stamps {
  std::uint64_t queued = 0, start = 0, end = 0;

  /// Negative if the stamps are out of order.
  static seconds between(std::uint64_t from, std::uint64_t to) {
    return std::chrono::nanoseconds(static_cast<std::int64_t>(to - from));
  }
  [[nodiscard]] seconds duration() const { return between(start, end); }
  [[nodiscard]] seconds delay() const { return between(queued, start); }
};

struct sample {
  host_clock::time_point began;
  seconds host{};                ///< from before the first enqueue until the wait returned
  seconds confirming{};          ///< what the spot check took after that
  std::optional<stamps> device;  ///< from the first command's start to the last one's end
  bool transfers = false;        ///< not all commands were kernels
  std::map<std::string, seconds> host_phases, event_phases;
};

}  // namespace clgauge
