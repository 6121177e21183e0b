// The runs at which each row of each device changed.
#pragma once

#include <filesystem>

#include "clgauge/results/gate.hpp"

namespace clgauge {

struct row_change {
  std::string device;
  std::string name;
  double before = 0, after = 0;  ///< the median time of each level
  std::string date, label;       ///< of the first run on the new level
  std::string note;              ///< what else changed there
  bool in_joules = false;        ///< its times are nanojoules
};

struct history {
  std::vector<std::filesystem::path> runs;  ///< those of the files that hold one
  bool checked = true;
  std::vector<row_change> changes;  ///< by device, and then by date
};

/// Throws input_error for a bad file, or if `filter` lets no row through.
history find_changes(std::span<const std::filesystem::path> files, const std::string& filter, const thresholds& limits);

}  // namespace clgauge
