// Takes one device through the rounds of `run` or `check`. In a run, each row's visits are spread over each round.
#pragma once

#include <functional>

#include "clgauge/tune/journal.hpp"
#include "workers/inventory.hpp"
#include "workers/scheduled_row.hpp"
#include "workers/scheduler.hpp"

namespace clgauge::cli {

/// What became of one row over all rounds.
struct row_history {
  std::vector<measurement> rounds;
  std::optional<unmeasured_row> unmeasured;  ///< if set, the rounds do not count
};

struct supervision {
  std::vector<row_history> rows;  ///< in the order in which they were given
  bool interrupted = false;
  bool bad_input = false;
  telemetry_report telemetry;
  std::size_t measured_cache_bytes = 0;
};

struct supervisor_job {
  const launcher& how;
  const target& device;
  std::string catalog;  ///< the fingerprint that each worker must arrive at too
  const std::vector<row>& rows;
  std::size_t rounds = 1;
  row_request request;  ///< for every row; its name and variant are filled in
  /// An earlier run, whose variants are taken in place of tuning.
  const run_result* baseline = nullptr;
  /// Whether a climb tries all neighbours of the last run's variant, and not just one.
  bool full_search = false;
  /// Whether outputs that passed in earlier runs count. Only for the built-in rows, which no file of the user can
  /// change.
  bool keeps_verified = false;
  /// Short rounds after those, for the quick rows whose intervals are still wide.
  std::size_t short_rounds = 0;
  tuning_journal* journal = nullptr;
  /// Sees each outcome as it comes, and may overrule it.
  outcome_review review = [](const scheduled_row&, row_outcome&) { return false; };
  /// Sees what there is after each round but the last.
  std::function<void(const supervision&)> checkpoint = [](const supervision&) {};
};

/// `first` may be a worker that has not opened a device yet.
supervision supervise(const supervisor_job& job, std::unique_ptr<remote_worker> first);

exit_code exit_code_of(const supervision& outcome);

}  // namespace clgauge::cli
