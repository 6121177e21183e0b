// Takes rows through rounds of fresh workers, for `run`, `check` and `ab` alike: it orders the rows, replaces workers
// that die, leaves out sizes that cannot finish, and gives up on a device that keeps failing.
#pragma once

#include <functional>
#include <random>
#include <set>

#include "workers/scheduled_row.hpp"
#include "workers/worker_pool.hpp"

namespace clgauge::cli {

/// Sees each outcome as it comes. True if it overruled that, which costs the worker.
using outcome_review = std::function<bool(const scheduled_row&, row_outcome&)>;

/// `run` and `check` have one participant, and `ab` two. Rows and participants are named by their indices.
class scheduler {
 public:
  scheduler(std::vector<worker_pool> pools, std::vector<scheduled_row> rows);

  /// Calls `take` for each row, from small to large and with the ceilings last, and tells it which share of the round's
  /// work comes before. Workers start when they are first asked.
  void run_round(const std::function<void(std::size_t row, double share)>& take);
  /// Gets all participants ready now.
  void start_workers();
  /// Dismisses the workers, so that the next round has fresh ones.
  void end_round();

  /// A worker that dies in a trial costs just that variant. Otherwise it gives an outcome like any other. A row that
  /// has had one without a measurement is not tried again, and its outcome is then empty. Only `interrupted` is thrown.
  /// The request needs a name only if the participant has another for the row.
  row_outcome ask(std::size_t row, std::size_t participant, row_request request);

  [[nodiscard]] const device_info& device(std::size_t participant) const;
  [[nodiscard]] const worker_pool& workers(std::size_t participant) const {
    return participants_.at(participant).workers;
  }
  verified_cache& verified(std::size_t participant) { return participants_.at(participant).workers.verified(); }
  /// The last failure of a participant that has been given up, which ends all rounds.
  [[nodiscard]] std::optional<worker_failure> given_up() const;
  [[nodiscard]] std::optional<worker_failure> given_up(std::size_t participant) const;

  outcome_review review = [](const scheduled_row&, row_outcome&) { return false; };
  /// Sees each trial of a search as it ends.
  search_listener on_trial = [](const trial_event&) {};

 private:
  struct participant_state {
    worker_pool workers;
    std::vector<bool> ended;  ///< by row
    std::set<std::string> measured;
    /// Why its present worker never got ready. That costs the next row that it is asked for.
    std::optional<worker_failure> not_ready;
    int losses = 0;                          ///< since its last good row
    int losses_without_working_variant = 0;  ///< the same, of trials in searches in which no variant had worked
    worker_failure last_loss;
    std::map<std::string, int> hangs;                                        ///< by family
    std::map<std::string, std::vector<tuning_report::trial>> hung_variants;  ///< by family
    std::map<std::string, std::map<std::size_t, double>> longest_launches;   ///< by kernel and size
  };

  static std::optional<row_outcome> refusal(const scheduled_row& subject, participant_state& state);
  /// Replaces the worker for as long as it is variants that kill it.
  std::optional<worker_failure> run_past_losses(const scheduled_row& subject, participant_state& state,
                                                row_request request, row_outcome& outcome);
  row_outcome attempt(const scheduled_row& subject, participant_state& state, const row_request& request);

  std::vector<participant_state> participants_;
  std::vector<scheduled_row> rows_;
  bool first_round_ = true;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace clgauge::cli
