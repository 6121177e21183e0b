#include "workers/scheduler.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <future>
#include <numeric>

#include "clgauge/analysis/growth.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge::cli {
namespace {

/// A participant is given up when its losses since the last good row add up to this. A hang costs a whole timeout, and
/// so counts for more than a crash.
constexpr int most_losses = 6;
constexpr int hang_weight = 2;
/// After this many hangs, a kernel's further sizes are not tried.
constexpr int most_hangs_of_a_family = 2;
/// A worker may have been silent for a tenth of the timeout when a launch begins.
constexpr double usable_timeout = 0.9;
/// The strictest watchdog, Panfrost's, resets a GPU after twice this.
constexpr seconds longest_watched_launch{0.25};

int weight_of(status loss) { return loss == status::timed_out ? hang_weight : 1; }

/// In rough proportion to the time that a row takes.
double work_of(const scheduled_row& row) { return static_cast<double>(row.ceiling ? 16 * mebi : row.size + 64 * kibi); }

}  // namespace

scheduler::scheduler(std::vector<worker_pool> pools, std::vector<scheduled_row> rows) : rows_(std::move(rows)) {
  for (auto& pool : pools) participants_.push_back({std::move(pool)});
  for (auto& each : participants_) each.ended.resize(rows_.size());
}

const device_info& scheduler::device(std::size_t participant) const {
  return participants_.at(participant).workers.device();
}

std::optional<worker_failure> scheduler::given_up() const {
  for (std::size_t at = 0; at < participants_.size(); ++at) {
    if (auto loss = given_up(at)) return loss;
  }
  return std::nullopt;
}

std::optional<worker_failure> scheduler::given_up(std::size_t participant) const {
  const auto& state = participants_.at(participant);
  return state.losses >= most_losses ? std::optional(state.last_loss) : std::nullopt;
}

// Rows of one size share their arrays, and the small sizes tell how long the large ones would take.
void scheduler::run_round(const std::function<void(std::size_t, double)>& take) {
  std::vector<std::size_t> order(rows_.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return std::pair(rows_[at].ceiling, rows_[at].size); });
  double total = 0, done = 0;
  for (const auto& each : rows_) total += work_of(each);
  for (const auto at : order) {
    if (given_up()) break;
    take(at, done / total);
    done += work_of(rows_[at]);
  }
}

void scheduler::end_round() {
  first_round_ = false;
  for (auto& each : participants_) {
    each.workers.dismiss_all();
    each.not_ready.reset();
  }
}

// Opening a card takes a while and times nothing, so all participants do it at once. None is always the first.
void scheduler::start_workers() {
  std::vector<participant_state*> starting;
  for (auto& each : participants_) {
    if (!each.workers.has_worker() && !each.not_ready) starting.push_back(&each);
  }
  std::ranges::shuffle(starting, random_);
  const auto unless_failed = [](participant_state* state, const std::function<void()>& step) {
    if (!state->not_ready) state->not_ready = failure_in(step);
  };
  for (auto* each : starting) unless_failed(each, [&] { each->workers.start(); });
  std::vector<std::future<void>> opening;
  opening.reserve(starting.size());
  for (auto* each : starting)
    opening.push_back(std::async(std::launch::async, unless_failed, each, [each] { each->workers.open(); }));
  for (auto& each : opening) each.get();
  for (auto* each : starting)
    unless_failed(each, [&] { each->workers.begin([&](status loss) { each->losses += weight_of(loss); }); });
}

std::optional<row_outcome> scheduler::refusal(const scheduled_row& subject, participant_state& state) {
  if (state.hangs[subject.family] >= most_hangs_of_a_family && !state.measured.contains(subject.name))
    return without_result(subject.name, status::timed_out, "not tried: it hung at other sizes");
  const auto& known = state.longest_launches[subject.kernel];
  const seconds launch(extrapolate(known, subject.size));
  if (!subject.default_size || known.contains(subject.size)) return std::nullopt;
  if (state.workers.device().watchdog && launch > longest_watched_launch && !subject.name.starts_with("transfer/")) {
    return without_result(subject.name, status::unsupported,
                          "not tried: going by the smaller sizes, one launch would come near the driver's watchdog; "
                          "name the size with --sizes to try it all the same");
  }
  if (launch < usable_timeout * state.workers.timeout()) return std::nullopt;
  return without_result(subject.name, status::unsupported,
                        fmt::format("not tried: going by the smaller sizes, one launch would outlast the {:g} s of "
                                    "--timeout; raise that, or name the size with --sizes to try it all the same",
                                    state.workers.timeout().count()));
}

std::optional<worker_failure> scheduler::run_past_losses(const scheduled_row& subject, participant_state& state,
                                                         row_request request, row_outcome& outcome) {
  auto& hung = state.hung_variants[subject.family];
  if (!request.pinned) request.trials.append_range(hung);
  const auto start = host_clock::now();
  std::optional<worker_failure> first_loss;
  for (;;) {
    if (!state.workers.has_worker()) start_workers();
    if (state.not_ready) return std::exchange(state.not_ready, std::nullopt);
    std::optional<trial_event> running;
    const auto listen = [&](const trial_event& news) {
      running = news.ended ? std::nullopt : std::optional(news);
      if (!news.ended) return;
      request.trials.push_back(news.latest);
      on_trial(news);
    };
    auto failure = failure_in([&] { outcome = state.workers.run(request, listen); });
    const bool some_work = std::ranges::any_of(request.trials, [](const auto& each) { return each.time > 0; });
    if (!failure) return outcome.measured || some_work ? std::nullopt : first_loss;
    if (!running || failure->outcome == status::failed) return failure;
    if (!first_loss) first_loss = failure;
    // If no variant works, the cause is more likely the reference or the device.
    state.losses_without_working_variant =
        some_work ? 0 : state.losses_without_working_variant + weight_of(failure->outcome);
    if (!some_work && (state.losses_without_working_variant >= most_losses || running->variants == 1))
      return first_loss;
    const auto& lost = running->latest.tried;
    if (failure->outcome == status::timed_out && some_work) hung.push_back({lost, 0, "it hung at a smaller size"});
    listen({running->variants, {lost, 0, failure->reason}, true});
    state.workers.dismiss();
    request.tune_spent = since(start).count();
  }
}

row_outcome scheduler::attempt(const scheduled_row& subject, participant_state& state, const row_request& request) {
  row_outcome outcome;
  const auto failure = run_past_losses(subject, state, request, outcome);
  if (failure) {
    if (failure->outcome == status::timed_out) ++state.hangs[subject.family];
    state.losses += weight_of(failure->outcome);
    state.last_loss = *failure;
    return failure->of(subject.name);
  }
  if (outcome.measured || (outcome.unmeasured && outcome.unmeasured->outcome == status::wrong))
    state.losses = state.losses_without_working_variant = 0;
  // The first round runs the reference and the slow variants, and later visits would only add their disturbances.
  if (outcome.longest_launch > 0 && first_round_ && request.stage != row_request::step::revisit) {
    auto& longest = state.longest_launches[subject.kernel][subject.size];
    longest = std::max(longest, outcome.longest_launch);
  }
  return outcome;
}

row_outcome scheduler::ask(std::size_t row, std::size_t participant, row_request request) {
  const auto& subject = rows_.at(row);
  auto& state = participants_.at(participant);
  const bool revisit = request.stage == row_request::step::revisit;
  if (state.ended[row] || given_up() || (revisit && !state.workers.has_worker())) return {};
  if (request.name.empty()) request.name = subject.name;
  const auto start = host_clock::now();
  const auto refused = refusal(subject, state);
  auto outcome = refused ? *refused : attempt(subject, state, request);
  if (!revisit) spdlog::debug("{} took {}", printable(subject.name), format_time(since(start)));
  const bool overruled = review(subject, outcome);
  if (outcome.measured) state.measured.insert(subject.name);
  // Whatever went wrong may have damaged the worker's memory or its context.
  const bool rejected = outcome.measured && outcome.measured->tuning && !outcome.measured->tuning->rejected.empty();
  if (!refused && (rejected || overruled || went_wrong(outcome.unmeasured))) state.workers.dismiss();
  state.ended[row] = outcome.unmeasured.has_value();
  return outcome;
}

}  // namespace clgauge::cli
