// Keeps a device at one workload for long enough that its energy counter means something.
#pragma once

#include <functional>
#include <span>

#include "clgauge/platform/sensor.hpp"
#include "clgauge/results/model.hpp"

namespace clgauge {

/// Units that ran one after another, and were confirmed.
struct load_batch {
  std::size_t units = 0;
  seconds time{};
};

struct energy_reading {
  seconds time{};
  double joules = 0;
};

/// Calls `run_batch` until the sensor has settled and a window has passed. The figures are for one unit of work, over
/// `parts`. Throws unsupported if the counter does not move.
energy_report sustain(sensor& meter, const std::function<load_batch()>& run_batch, double parts);

/// The slope of the line that fits four or more readings best, with the range of those of each half.
repeated_figure power_of(std::span<const energy_reading> readings);

}  // namespace clgauge
