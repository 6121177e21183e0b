// Finds the machine's devices through workers, so that a driver that crashes or hangs hides no other.
#pragma once

#include <memory>

#include "output/output.hpp"
#include "workers/remote_worker.hpp"

namespace clgauge::cli {

struct target {
  device_info info;  ///< with the indices that the user sees
  /// What a worker needs to reach it: its environment, and the platform's index there.
  environment changes;
  std::size_t platform_index = 0;

  [[nodiscard]] device_info as_worker_sees_it() const {
    auto own = info;
    own.platform_index = platform_index;
    return own;
  }
};

struct inventory {
  std::vector<platform_info> platforms;
  std::vector<target> devices;
  /// For each driver that offers nothing: why, and the likely cure.
  std::vector<std::string> problems;
  bool driver_died = false;
  /// The worker that found them, which has paid for loading the drivers and can go on to measure.
  std::unique_ptr<remote_worker> finder;
};

/// With `explain`, or when no device turns up, also tries each registered driver on its own.
/// `finder` may be a worker that has not loaded the drivers yet, to save starting one.
inventory take_inventory(const launcher& how, bool explain, std::unique_ptr<remote_worker> finder = nullptr);

/// The devices that `wanted` names. Throws input_error if there is none, with the reasons.
std::vector<target> select_targets(const inventory& found, const std::string& wanted);

/// A driver that died counts against a command only if that wanted every device.
exit_code exit_code_of(const inventory& found, const std::string& wanted);

/// `worker`, or else a new one, with the device open.
std::unique_ptr<remote_worker> open_target(const launcher& how, const target& device,
                                           std::unique_ptr<remote_worker> worker = nullptr);

}  // namespace clgauge::cli
