// What the scheduler knows of a row. Under `ab` it comes from another program, so it is plain data.
#pragma once

#include <string>
#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

struct scheduled_row {
  std::string name, family;
  /// Rows with the same kernel grow alike with their size.
  std::string kernel;
  std::size_t size = 0;
  bool ceiling = false;
  bool default_size = false;
  bool tuned = false;
};

std::vector<scheduled_row> schedule_of(const std::vector<row>& rows);

}  // namespace clgauge
