// The runs at which each row of each device changed.
#pragma once

#include "clgauge/results/comparison.hpp"

namespace clgauge {

struct row_change {
  std::string device;
  std::string name;
  double before = 0, after = 0;  ///< the median time of each level
  std::string date, label;       ///< of the first run on the new level
  std::string note;              ///< what else changed there
};

/// `runs` are oldest first. Changes come by device, and then by date.
std::vector<row_change> find_changes(const std::vector<run_result>& runs, const thresholds& limits);

}  // namespace clgauge
