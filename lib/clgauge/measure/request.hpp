// What a worker is asked to do with one row, and what comes of it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "clgauge/results/model.hpp"

namespace clgauge {

/// A kernel that is wrong in one launch of ten gets past this many checks in one run of 150.
inline constexpr std::size_t checks_of_own_kernels = 48;

struct row_request {
  /// A row is visited, or only checked, in one request. A `revisit` is a visit that is declined unless this worker
  /// still has the row's buffers.
  enum class step { visit, revisit, check };

  std::string name;
  step stage = step::visit;
  std::size_t show = 0;  ///< elements to print after a check
  bool exhaustive = false;
  std::optional<variant> pinned;     ///< from an earlier visit
  std::optional<variant> preferred;  ///< from another run: taken in place of tuning, if the kernel has it
  std::optional<variant> incumbent;  ///< from the last run: kept unless another is clearly faster
  /// If set, a climb from the incumbent first tries only this one of its neighbours, counted round and round.
  std::optional<std::size_t> challenger;
  std::optional<variant> rival;              ///< if set, the only one that is tried against the incumbent
  std::vector<tuning_report::trial> trials;  ///< that the search has made already
  std::optional<double> tune_budget;         ///< in seconds, in place of the usual one
  double tune_spent = 0;                     ///< of it, by workers that have died
  double warm_up = 0;
  double min_time = 0;
  std::size_t min_samples = 1;
  /// The full checks that a quick launch of the user's own kernel gets beyond the usual two.
  std::size_t more_checks = 0;
  bool keep_samples = false;
  bool energy = false;       ///< follow the samples with a sustained load
  bool tune_energy = false;  ///< a search looks for the fewest joules
};

/// A revisit that was declined has neither a measurement nor a reason.
struct row_outcome {
  /// After a check it has no times.
  std::optional<measurement> measured;
  std::optional<unmeasured_row> unmeasured;
  bool bad_input = false;  ///< the kernel file is at fault
  std::string shown;
  double longest_launch = 0;  ///< in seconds, of the work or of its reference
  double visit_time = 0;      ///< about the seconds that a revisit would take
};

inline row_outcome without_result(std::string name, status outcome, std::string reason) {
  return {std::nullopt, unmeasured_row{std::move(name), outcome, std::move(reason)}};
}

/// A row that the device does not support has not gone wrong.
inline bool went_wrong(const std::optional<unmeasured_row>& row) { return row && row->outcome != status::unsupported; }

}  // namespace clgauge
