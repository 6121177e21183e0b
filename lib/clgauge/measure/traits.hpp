// What trying a device showed, as against what its driver claims. Found once, and handed to each later worker.
#pragma once

#include <string>

namespace clgauge {

struct device_traits {
  /// Why no figure from this device can be believed.
  std::string fault;
  /// Why its events cannot be believed: any of them, or those of transfers.
  std::string clock_fault = "the clock was not audited";
  std::string transfer_clock_fault;
  double tick = 0;       ///< of its clock, in seconds
  double roundtrip = 0;  ///< the shortest launch and wait, in seconds
  /// Dependent operations a second, over all compute units: a floor for the elements that it gets through.
  double steps_per_second = 1e9;
  bool simulated = false;  ///< or as slow as a simulator
  /// Of a device that is not the host: the size of its last cache, and a floor for its memory's rate; 0 if unknown.
  std::size_t cache_bytes = 0;
  double memory_rate = 0;
  bool zero_copy = false;
  /// Commands run on the thread that enqueues them, so none can be queued ahead. PoCL's basic device hangs if one
  /// waits.
  bool runs_in_caller = false;
};

}  // namespace clgauge
