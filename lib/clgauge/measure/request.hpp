// What a worker is asked to do with one row, and what comes of it.
#pragma once

#include <optional>
#include <string>

#include "clgauge/results/model.hpp"

namespace clgauge {

struct row_request {
  std::string name;
  bool check_only = false;
  std::size_t show = 0;  ///< elements to print after a check
  bool exhaustive = false;
  std::optional<variant> pinned;  ///< from an earlier round
  double budget = 0.01;           ///< seconds of sampling, unless the interval is tight before
  double min_time = 0;
  std::size_t min_samples = 1;
};

struct row_outcome {
  /// After a mere check it has no times.
  std::optional<measurement> measured;
  std::optional<unmeasured_row> unmeasured;
  bool bad_input = false;  ///< the kernel file is at fault
  std::string shown;
};

}  // namespace clgauge
