// What a worker is asked to do with one row, and what comes of it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "clgauge/results/model.hpp"

namespace clgauge {

struct row_request {
  /// A row is measured, or only checked, in one request. To alternate with another process it is held, takes any
  /// number of turns, and is closed.
  enum class step { measure, check, hold, take_turn, close };

  std::string name;
  step stage = step::measure;
  std::size_t show = 0;  ///< elements to print after a check
  bool exhaustive = false;
  std::optional<variant> pinned;     ///< from an earlier round
  std::optional<variant> preferred;  ///< from another run: taken in place of tuning, if the kernel has it
  double budget = 0.01;              ///< seconds of sampling, unless the interval is tight before
  double min_time = 0;
  std::size_t min_samples = 1;
  bool keep_samples = false;
};

struct row_outcome {
  /// After a check or a hold it has no times.
  std::optional<measurement> measured;
  std::optional<unmeasured_row> unmeasured;
  bool bad_input = false;  ///< the kernel file is at fault
  std::string shown;
};

inline row_outcome without_result(std::string name, status outcome, std::string reason) {
  return {std::nullopt, unmeasured_row{std::move(name), outcome, std::move(reason)}};
}

/// A row that the device does not support has not gone wrong.
inline bool went_wrong(const std::optional<unmeasured_row>& row) { return row && row->outcome != status::unsupported; }

}  // namespace clgauge
