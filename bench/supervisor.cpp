#include "supervisor.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <numeric>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "progress.hpp"

namespace clgauge::cli {
namespace {

/// The device is given up when its losses since the last good row add up to this. A hang costs a whole timeout, and
/// so counts for more than a crash.
constexpr int most_losses = 6;
constexpr int hang_weight = 2;
/// After this many hangs, a kernel's other sizes are not tried.
constexpr int most_hangs_of_a_family = 2;
constexpr std::size_t most_spares = 2;

class supervisor {
 public:
  supervisor(const supervisor_job& job, std::unique_ptr<remote_worker> first)
      : job_(job), bar_(job.device.info.name, job.rounds * job.rows.size()) {
    result_.rows.resize(job.rows.size());
    spares_.push_back(std::move(first));
  }

  supervision run() {
    if (!job_.device.info.little_endian) {
      mark_the_rest(status::unsupported, "the device is big-endian, and the host is little-endian");
      return std::move(result_);
    }
    try {
      for (std::size_t round = 0; round < job_.rounds && losses_ < most_losses; ++round) run_round(round);
    } catch (const interrupted&) {
      result_.interrupted = true;
      mark_the_rest(status::interrupted, "the run was stopped before this row");
    }
    if (losses_ >= most_losses)
      mark_the_rest(last_loss_.outcome,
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
    dismiss_worker();
  }

  /// A GPU's driver takes a while to clean up. That overlaps with the next worker's start, but with no sample.
  void dismiss_worker() {
    if (!worker_) return;
    worker_->dismiss();
    dismissed_ = std::move(worker_);
  }

  /// Loading a GPU's driver takes longer than measuring a row. So the workers of the next rounds do that while the
  /// first one opens the device, and then sleep.
  void start_first_worker() {
    std::vector<std::unique_ptr<remote_worker>> later(std::min(job_.rounds - 1, most_spares));
    for (auto& each : later) {
      each = std::make_unique<remote_worker>(job_.how, job_.device.changes);
      each->start_discovery();
    }
    worker_ = open_target(job_.how, job_.device, next_spare());
    for (auto& each : later) {
      each->discover();
      spares_.push_back(std::move(each));
    }
  }

  std::unique_ptr<remote_worker> next_spare() {
    if (spares_.empty()) return nullptr;
    auto spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
  }

  void start_worker() {
    if (std::exchange(started_, true)) {
      worker_ = open_target(job_.how, job_.device, next_spare());
    } else {
      start_first_worker();
    }
    dismissed_.reset();
    if (!traits_) {
      try {
        traits_ = worker_->survey();
      } catch (const process_lost& lost) {
        // The rows may still work, by the host's clock.
        traits_.emplace().clock_fault = fmt::format("the clock could not be audited: {}", lost.what());
        losses_ += lost.outcome == status::timed_out ? hang_weight : 1;
        worker_ = open_target(job_.how, job_.device);
      }
      spdlog::debug("clock tick {:.0f} ns, round trip {:.1f} µs, {:.3g} steps a second, zero-copy {}",
                    traits_->tick * 1e9, traits_->roundtrip * 1e6, traits_->steps_per_second, traits_->zero_copy);
    }
    worker_->begin(job_.catalog, *traits_, passed_);
  }

  row_outcome ask(const row& subject, const row_history& history) {
    if (hangs_[subject.family] >= most_hangs_of_a_family)
      return without_result(subject.name(), status::timed_out, "not tried: it hung at other sizes");
    auto request = job_.request;
    request.name = subject.name();
    if (const auto* earlier = job_.baseline != nullptr ? job_.baseline->find(request.name) : nullptr)
      request.preferred = earlier->chosen;
    if (!history.rounds.empty()) request.pinned = history.rounds.front().chosen;
    try {
      if (!worker_) start_worker();
      auto outcome = worker_->run(request, passed_);
      if (outcome.measured || outcome.unmeasured.value().outcome == status::wrong) losses_ = 0;
      return outcome;
    } catch (const process_lost& lost) {
      const bool hung = lost.outcome == status::timed_out;
      hangs_[subject.family] += hung ? 1 : 0;
      losses_ += hung ? hang_weight : 1;
      last_loss_ = {"", lost.outcome, lost.what()};
    } catch (const std::exception& error) {
      if (dynamic_cast<const interrupted*>(&error) != nullptr) throw;
      result_.bad_input = result_.bad_input || dynamic_cast<const input_error*>(&error) != nullptr;
      ++losses_;
      last_loss_ = {"", status::failed, error.what()};
    }
    return without_result(subject.name(), last_loss_.outcome, last_loss_.reason);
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
    if (suspect) dismiss_worker();
    if (outcome.measured) {
      history.rounds.push_back(std::move(*outcome.measured));
    } else if (!unsupported || history.rounds.empty()) {
      history.unmeasured = std::move(outcome.unmeasured);
    }
  }

  void mark_the_rest(status outcome, const std::string& reason) {
    for (std::size_t at = 0; at < job_.rows.size(); ++at) {
      auto& history = result_.rows[at];
      if (history.rounds.empty() && !history.unmeasured) history.unmeasured = {job_.rows[at].name(), outcome, reason};
    }
  }

  const supervisor_job& job_;
  bool started_ = false;
  std::vector<std::unique_ptr<remote_worker>> spares_;
  std::unique_ptr<remote_worker> worker_;
  std::unique_ptr<remote_worker> dismissed_;
  progress_bar bar_;
  std::optional<device_traits> traits_;
  ledger::entries passed_;
  std::map<std::string, int> hangs_;
  int losses_ = 0;
  unmeasured_row last_loss_;
  supervision result_;
};

}  // namespace

supervision supervise(const supervisor_job& job, std::unique_ptr<remote_worker> first) {
  return supervisor(job, std::move(first)).run();
}

int exit_code(const supervision& outcome) {
  if (outcome.interrupted) return 130;
  if (outcome.bad_input) return 2;
  return std::ranges::any_of(outcome.rows, went_wrong, &row_history::unmeasured) ? 1 : 0;
}

}  // namespace clgauge::cli
