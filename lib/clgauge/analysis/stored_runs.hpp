// How sure a ratio of stored runs is. It rests on the scatter within runs and within a side, never on how any row moved
// between the sides, so a regression cannot pass for noise however many rows it touches.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "clgauge/analysis/verdict.hpp"

namespace clgauge {

/// What, outside a run, may change a row's time for as long as a whole run lasts.
enum class exposure {
  device,     ///< nothing: it is a device's own work
  cores,      ///< the host's clock rate, or its link to the device
  caches,     ///< whatever shares the host's cores and their caches
  memory,     ///< whatever shares the host's memory and its last cache
  all_memory  ///< the same, for a row that is nothing but that memory's speed
};

struct stored_row {
  /// For each run, the times of its rounds.
  std::vector<std::vector<double>> base, changed;
  exposure exposed = exposure::device;
  std::string kind;
  bool retuned = false;  ///< the tuner chose another variant
};

/// The geometric mean of the runs' medians.
double centre_of(const std::vector<std::vector<double>>& runs);

/// One for each row.
std::vector<estimate> from_runs(std::span<const stored_row> rows);

}  // namespace clgauge
