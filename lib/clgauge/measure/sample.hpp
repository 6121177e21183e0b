// One timed unit of work, by the host's clock and by the device's.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "clgauge/base/time.hpp"
#include "clgauge/device/stamps.hpp"

namespace clgauge {

struct sample {
  host_clock::time_point began;
  seconds host{};        ///< from before the first enqueue until the wait returned; in a train, of all its units
  seconds submitting{};  ///< the part of that until the last enqueue returned
  seconds confirming{};  ///< what the spot check took afterwards
  std::optional<stamps> device;  ///< from the first command's start to the last one's end
  /// For a queued unit that may not trace every command: what the device spent on it outside its events.
  seconds untraced{};
  bool transfers = false;  ///< not all commands were kernels
  std::map<std::string, seconds> host_phases, event_phases;
};

/// A workload's samples, in the order in which they were taken.
struct sample_set {
  /// Enqueued on an idle queue, one at a time. They have the host's time and the delay in the queue.
  std::span<const sample> idle;
  /// Enqueued while the queue was blocked, so that their events are the device's alone.
  std::span<const sample> queued;
};

}  // namespace clgauge
