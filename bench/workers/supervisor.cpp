#include "workers/supervisor.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/visit_planner.hpp"
#include "clgauge/tune/variant_cache.hpp"
#include "output/progress.hpp"

namespace clgauge::cli {
namespace {

using step = row_request::step;

/// The time in each round for visits beyond each row's first: this much for each row, up to the second figure.
constexpr seconds revisits_of_a_row{0.15};
constexpr seconds revisits_of_a_round{0.4};
/// A short round takes the rows whose interval reaches further than this, as far as it gets in that time.
constexpr double wide_interval = 0.02;
constexpr seconds short_round{0.55};

/// Gives this outcome to each row that has none yet.
void mark_the_rest(supervision& result, const std::vector<row>& rows, status outcome, const std::string& reason) {
  result.rows.resize(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    auto& history = result.rows[at];
    if (history.rounds.empty() && !history.unmeasured) history.unmeasured = {rows[at].name(), outcome, reason};
  }
}

std::vector<worker_pool> pool_for(const supervisor_job& job, std::unique_ptr<remote_worker> first) {
  std::vector<worker_pool> pools;
  auto& only = pools.emplace_back(job.how, job.device, job.catalog);
  only.add_spare(std::move(first));
  only.expect_rounds(job.rounds);
  return pools;
}

class supervisor {
 public:
  supervisor(const supervisor_job& job, std::unique_ptr<remote_worker> first)
      : job_(job),
        scheduler_(pool_for(job, std::move(first)), schedule_of(job.rows)),
        planner_(job.rows.size()),
        variants_(job.device.info),
        bar_(job.device.info.name),
        budget_(std::min(revisits_of_a_row * job.rows.size(), revisits_of_a_round)),
        visits_(job.rows.size()) {
    scheduler_.review = job.review;
    scheduler_.on_trial = [this](const trial_event& news) { note_trial(news); };
    if (job.keeps_verified) scheduler_.verified(0) = verified_cache::load(job.device.info);
    result_.rows.resize(job.rows.size());
  }

  supervision run() {
    try {
      for (std::size_t round = 0; round < job_.rounds + job_.short_rounds && !scheduler_.given_up(); ++round) {
        if (round > 0) job_.checkpoint(result_);
        planner_.start_round();
        revisiting_ = {};
        round < job_.rounds ? run_round(round) : run_short_round();
        close_round();
      }
    } catch (const interrupted&) {
      close_round();
      result_.interrupted = true;
      keep_search();
      mark_the_rest(result_, job_.rows, status::interrupted, "the run was stopped before this row");
    }
    if (const auto loss = scheduler_.given_up()) {
      mark_the_rest(result_, job_.rows, loss->outcome,
                    "not tried: the device was given up after it kept failing, last with: " + loss->whole_reason());
    }
    if (job_.keeps_verified) scheduler_.verified(0).save(job_.device.info);
    return std::move(result_);
  }

 private:
  /// The rows come one after another, and between them those that came before are visited again.
  void run_round(std::size_t round) {
    scheduler_.run_round([&](std::size_t row, double share) {
      progress_ = (static_cast<double>(round) + share) / static_cast<double>(job_.rounds);
      bar_.show(progress_, job_.rows[row].name());
      revisit(0.9 * share);
      visit(row, job_.request);
    });
    revisit(1);
    spdlog::debug("further visits took {}", format_time(revisiting_));
  }

  /// What differs from process to process only more processes can average out. The small rows feel it most, and
  /// cost least.
  void run_short_round() {
    std::optional<host_clock::time_point> start;
    auto request = job_.request;
    request.energy = false;
    scheduler_.run_round([&](std::size_t row, double) {
      const auto& history = result_.rows[row];
      if (history.rounds.empty() || history.unmeasured || (start && since(*start) > short_round)) return;
      const auto so_far = merge_rounds(history.rounds);
      if (so_far.negligible() || so_far.uncertainty() < wide_interval || planner_.cost(row) > short_round / 50) return;
      bar_.show(1, job_.rows[row].name());
      visit(row, request);
      // The worker's start is not counted.
      if (!start) start = host_clock::now();
    });
    revisit(0.5);
  }

  /// Until that share of the round's budget is spent.
  void revisit(double share) {
    row_request request{.stage = step::revisit, .keep_samples = job_.request.keep_samples};
    for (;;) {
      const auto pass =
          planner_.next_pass(share * budget_ - revisiting_, budget_ / std::min<std::size_t>(job_.rows.size(), 8));
      if (pass.empty()) return;
      const auto start = host_clock::now();
      for (const auto row : pass) visit(row, request);
      revisiting_ += since(start);
    }
  }

  void choose_variant(std::size_t row, row_request& request) const {
    const auto& subject = job_.rows[row];
    if (const auto& earlier = visits_[row].empty() ? result_.rows[row].rounds : visits_[row]; !earlier.empty()) {
      request.pinned = earlier.front().chosen;
      return;
    }
    if (const auto* stored = job_.baseline != nullptr ? job_.baseline->find(subject.name()) : nullptr)
      request.preferred = stored->chosen;
    // The variants that are remembered are the fastest.
    if (!request.tune_energy) request.incumbent = variants_.find(subject);
    if (!job_.full_search) request.challenger = variants_.runs(subject);
    if (job_.journal != nullptr) request.trials = job_.journal->trials(subject, job_.device.info);
  }

  void note_trial(const trial_event& news) {
    const auto& subject = job_.rows[search_.row];
    search_.variants = news.variants;
    search_.trials.push_back(news.latest);
    if (news.latest.time > 0) search_.best = std::min(search_.best, news.latest.time);
    if (job_.journal != nullptr) job_.journal->add(subject, job_.device.info, news.latest);
    bar_.show(progress_,
              fmt::format("{}, {}{}", subject.name(), counted(search_.trials.size(), "trial"),
                          std::isinf(search_.best) ? "" : ", best " + format_time(seconds(search_.best * 1e-9))));
  }

  /// The trials of the row at which the run was stopped.
  void keep_search() {
    if (search_.variants == 0) return;
    auto report = tuning_report::of(search_.variants, search_.trials);
    report.cut_short = true;
    auto reason = fmt::format("the run was stopped after {} of this row's {} variants", report.tried, report.variants);
    if (!report.ranking.empty()) {
      reason += fmt::format("; the best so far is {}, at {}", to_string(report.ranking[0].tried),
                            format_time(seconds(report.ranking[0].time * 1e-9)));
    }
    result_.rows[search_.row].unmeasured = {job_.rows[search_.row].name(), status::interrupted, reason, report};
  }

  void visit(std::size_t row, row_request request) {
    choose_variant(row, request);
    const auto start = host_clock::now();
    search_ = {row, request.trials};
    auto outcome = scheduler_.ask(row, 0, request);
    search_ = {};
    result_.bad_input = result_.bad_input || outcome.bad_input;
    if (!outcome.measured) {
      planner_.retire(row);
      // A row that only now lacks the memory keeps what it has.
      if (went_wrong(outcome.unmeasured) || (outcome.unmeasured && !request.pinned))
        result_.rows[row].unmeasured = std::move(outcome.unmeasured);
      return;
    }
    const auto& found = visits_[row].emplace_back(std::move(*outcome.measured));
    if (request.stage == step::check) return;
    if (found.tuning && found.tuning->tried > 0 && !request.tune_energy)
      variants_.remember(job_.rows[row], found.chosen);
    planner_.record(row, found.meaningful(found.real_time()),
                    request.stage == step::revisit ? since(start) : seconds(outcome.visit_time));
  }

  void close_round() {
    scheduler_.end_round();
    result_.telemetry = scheduler_.workers(0).watched();
    const auto traits = scheduler_.workers(0).traits().value_or(device_traits{});
    result_.measured_cache_bytes = traits.memory_rate > 0 ? traits.cache_bytes : 0;
    for (std::size_t row = 0; row < visits_.size(); ++row) {
      const auto visits = std::exchange(visits_[row], {});
      if (!visits.empty()) result_.rows[row].rounds.push_back(visits.size() > 1 ? merge_visits(visits) : visits[0]);
    }
    variants_.save();
  }

  const supervisor_job& job_;
  scheduler scheduler_;
  visit_planner planner_;
  variant_cache variants_;
  progress_bar bar_;
  seconds budget_;
  seconds revisiting_{};
  std::vector<std::vector<measurement>> visits_;  ///< by row, in this round
  supervision result_;
  double progress_ = 0;
  /// The one that is going on.
  struct {
    std::size_t row = 0;
    std::vector<tuning_report::trial> trials;
    std::size_t variants = 0;
    double best = HUGE_VAL;
  } search_;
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
