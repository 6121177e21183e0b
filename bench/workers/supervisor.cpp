#include "workers/supervisor.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <numeric>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "output/progress.hpp"
#include "workers/worker_pool.hpp"

namespace clgauge::cli {
namespace {

/// The device is given up when its losses since the last good row add up to this. A hang costs a whole timeout, and
/// so counts for more than a crash.
constexpr int most_losses = 6;
constexpr int hang_weight = 2;
/// After this many hangs, a kernel's other sizes are not tried.
constexpr int most_hangs_of_a_family = 2;
constexpr std::size_t most_spares = 2;

/// Gives this outcome to each row that has none yet.
void mark_the_rest(supervision& result, const std::vector<row>& rows, status outcome, const std::string& reason) {
  result.rows.resize(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    auto& history = result.rows[at];
    if (history.rounds.empty() && !history.unmeasured) history.unmeasured = {rows[at].name(), outcome, reason};
  }
}

class supervisor {
 public:
  supervisor(const supervisor_job& job, std::unique_ptr<remote_worker> first)
      : job_(job),
        workers_(job.how, job.device, job.catalog),
        bar_(job.device.info.name, job.rounds * job.rows.size()) {
    result_.rows.resize(job.rows.size());
    workers_.add_spare(std::move(first));
  }

  supervision run() {
    try {
      for (std::size_t round = 0; round < job_.rounds && losses_ < most_losses; ++round) run_round(round);
    } catch (const interrupted&) {
      result_.interrupted = true;
      mark_the_rest(result_, job_.rows, status::interrupted, "the run was stopped before this row");
    }
    if (losses_ >= most_losses)
      mark_the_rest(result_, job_.rows, last_loss_.outcome,
                    "not tried: the device was given up after it kept failing, last with: " + last_loss_.reason);
    return std::move(result_);
  }

 private:
  /// Rows of one size share their arrays, and smaller sizes start from the variant that a larger one found.
  [[nodiscard]] std::vector<std::size_t> running_order() const {
    std::vector<std::size_t> order(job_.rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return job_.rows[at].size; });
    return order;
  }

  void run_round(std::size_t round) {
    for (const auto at : running_order()) {
      bar_.step(job_.rows[at].name());
      if (!result_.rows[at].unmeasured && result_.rows[at].rounds.size() == round && losses_ < most_losses)
        run_row(job_.rows[at], result_.rows[at]);
    }
    workers_.dismiss();
  }

  void count_loss(status outcome) { losses_ += outcome == status::timed_out ? hang_weight : 1; }

  /// Loading a GPU's driver takes longer than measuring a row. So the workers of the next rounds do that while the
  /// first one opens the device, and then sleep.
  void start_worker() {
    std::vector<std::unique_ptr<remote_worker>> later(
        std::exchange(started_, true) ? 0 : std::min(job_.rounds - 1, most_spares));
    for (auto& each : later) {
      each = std::make_unique<remote_worker>(job_.how, job_.device.changes);
      each->start_discovery();
    }
    workers_.start();
    workers_.open();
    for (auto& each : later) {
      each->discover();
      workers_.add_spare(std::move(each));
    }
    workers_.begin([&](status outcome) { count_loss(outcome); });
  }

  row_outcome ask(const row& subject, const row_history& history) {
    if (hangs_[subject.family] >= most_hangs_of_a_family)
      return without_result(subject.name(), status::timed_out, "not tried: it hung at other sizes");
    auto request = job_.request;
    request.name = subject.name();
    if (const auto* earlier = job_.baseline != nullptr ? job_.baseline->find(request.name) : nullptr)
      request.preferred = earlier->chosen;
    if (!history.rounds.empty()) request.pinned = history.rounds.front().chosen;
    row_outcome outcome;
    const auto failure = failure_in([&] {
      if (!workers_.has_worker()) start_worker();
      outcome = workers_.run(request);
      if (outcome.measured || outcome.unmeasured.value().outcome == status::wrong) losses_ = 0;
    });
    if (!failure) return outcome;
    if (failure->outcome == status::timed_out) ++hangs_[subject.family];
    count_loss(failure->outcome);
    last_loss_ = *failure;
    return failure->of(request.name);
  }

  void run_row(const row& subject, row_history& history) {
    const auto start = host_clock::now();
    auto outcome = ask(subject, history);
    spdlog::debug("{} took {}", printable(subject.name()), format_time(since(start)));
    job_.review(subject, outcome);
    result_.bad_input = result_.bad_input || outcome.bad_input;
    const bool unsupported = outcome.unmeasured && outcome.unmeasured->outcome == status::unsupported;
    // Whatever went wrong may have damaged the worker's memory or its context.
    const bool suspect =
        outcome.measured ? outcome.measured->tuning && !outcome.measured->tuning->rejected.empty() : !unsupported;
    if (suspect) workers_.dismiss();
    if (outcome.measured) {
      history.rounds.push_back(std::move(*outcome.measured));
    } else if (!unsupported || history.rounds.empty()) {
      history.unmeasured = std::move(outcome.unmeasured);
    }
  }

  const supervisor_job& job_;
  worker_pool workers_;
  bool started_ = false;
  progress_bar bar_;
  std::map<std::string, int> hangs_;
  int losses_ = 0;
  worker_failure last_loss_;
  supervision result_;
};

}  // namespace

supervision supervise(const supervisor_job& job, std::unique_ptr<remote_worker> first) {
  try {
    return supervisor(job, std::move(first)).run();
  } catch (const unsupported& refusal) {
    supervision result;
    mark_the_rest(result, job.rows, status::unsupported, refusal.what());
    return result;
  }
}

exit_code exit_code_of(const supervision& outcome) {
  if (outcome.interrupted) return exit_code::interrupted;
  if (outcome.bad_input) return exit_code::unable;
  return std::ranges::any_of(outcome.rows, went_wrong, &row_history::unmeasured) ? exit_code::bad_result
                                                                                 : exit_code::fine;
}

}  // namespace clgauge::cli
