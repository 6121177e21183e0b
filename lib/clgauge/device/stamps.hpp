// When a command was queued, started and ended.
#pragma once

#include <cstdint>
#include <optional>

#include "clgauge/base/time.hpp"

namespace boost::compute {
class event;
}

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

/// Nothing if the driver gives none.
std::optional<stamps> read_stamps(const boost::compute::event& event);

}  // namespace clgauge
