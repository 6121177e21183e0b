// clgauge ab: measures two commands in fine alternation, over fresh pairs of processes, until each row is decided.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <random>

#include "clgauge/base/error.hpp"
#include "commands/commands.hpp"
#include "output/progress.hpp"
#include "output/publish.hpp"
#include "output/verdict_report.hpp"
#include "workers/ab_participant.hpp"
#include "workers/scheduler.hpp"

namespace clgauge::cli {
namespace {

/// The chance of a false `slower`, over all rows and all looks.
constexpr double false_alarms = 0.01;
constexpr seconds usual_budget{8};
/// Without --budget there are this many pairs, however long that takes; with it, at least the second number.
constexpr std::size_t usual_pairs = 8;
constexpr std::size_t fewest_pairs = 3;
/// In each pair, a row's sides take turns this long, up to that often or for that long in all.
constexpr seconds turn{1.5e-3};
constexpr std::size_t most_turns = 9;
constexpr std::size_t fewest_turns = 2;
constexpr seconds all_turns{0.08};

using step = row_request::step;

/// The median time of each of one side's turns, by both clocks.
struct turn_times {
  std::vector<std::optional<double>> event;
  std::vector<double> host;
};

/// One pair's figures by one clock.
struct pair_figures {
  std::vector<double> log_ratios, base_times;

  /// Each turn is held against the other side's turn next to it, so that slow changes of the machine cancel.
  template <typename Time>
  void add(const std::vector<Time>& base, const std::vector<Time>& changed) {
    std::vector<double> ratios, times;
    for (std::size_t at = 0; at < base.size(); ++at) {
      const std::optional<double> before = base[at], after = changed[at];
      if (!before || !after) continue;
      ratios.push_back(std::log(*after / *before));
      times.push_back(*before);
    }
    if (ratios.empty()) return;
    log_ratios.push_back(median(ratios));
    base_times.push_back(median(times));
  }
};

struct ab_row {
  std::string name;
  std::array<bool, 2> listed{};
  std::array<std::optional<variant>, 2> chosen;
  std::array<std::optional<unmeasured_row>, 2> unmeasured;
  std::array<bool, 2> event_timed{true, true};
  pair_figures by_events, by_host;
  std::optional<judgement> settled;
  bool tried = false;

  [[nodiscard]] bool comparable() const { return listed[0] && listed[1] && !unmeasured[0] && !unmeasured[1]; }
  [[nodiscard]] bool open() const { return comparable() ? !settled : !tried; }
  [[nodiscard]] const pair_figures& figures() const {
    return event_timed[0] && event_timed[1] && !by_events.log_ratios.empty() ? by_events : by_host;
  }
};

/// The rows of both sides, of which `rows` is told who has them.
scheduler schedule(std::array<ab_participant, 2> sides, std::vector<ab_row>& rows) {
  std::vector<worker_pool> pools;
  std::vector<scheduled_row> all;
  for (const std::size_t which : {0, 1}) {
    pools.push_back(std::move(sides[which].workers));
    for (const auto& each : sides[which].rows) {
      const auto known = std::ranges::find(rows, each.name, &ab_row::name);
      if (known == rows.end()) all.push_back(each);
      (known != rows.end() ? *known : rows.emplace_back(ab_row{each.name})).listed[which] = true;
    }
  }
  return {std::move(pools), std::move(all)};
}

class ab_gate {
 public:
  ab_gate(const options& given, const stop_signals& signals)
      : given_(given),
        scheduler_(schedule({ab_participant::of("--base", given.gate.base, given, signals),
                             ab_participant::of("--new", given.gate.changed, given, signals)},
                            rows_)),
        in_common_(static_cast<double>(std::ranges::count_if(rows_, &ab_row::comparable))) {
    if (in_common_ == 0)
      throw input_error("the two sides have no row in common; a kernel file's rows are named after the file");
  }

  /// False if it had to give up.
  bool run(host_clock::time_point start) {
    const auto budget = given_.gate.budget.value_or(usual_budget);
    progress_bar bar(scheduler_.device(1).name);
    seconds last_pair{};
    for (std::size_t pairs = 0; std::ranges::any_of(rows_, &ab_row::open); ++pairs) {
      if (pairs >= (given_.gate.budget ? fewest_pairs : usual_pairs) && since(start) + last_pair > budget) break;
      if (pairs > 0) checkpoint_verdicts(conclude(false), given_.gate);
      bar.show(since(start) / budget, fmt::format("{} rows open", std::ranges::count_if(rows_, &ab_row::open)));
      const auto began = host_clock::now();
      scheduler_.run_round([this](std::size_t at, double) {
        if (rows_[at].open()) run_row(at);
      });
      scheduler_.end_round();
      last_pair = since(began);
      elapsed_ = since(start);
      if (scheduler_.given_up()) return false;
    }
    return true;
  }

  [[nodiscard]] comparison conclude(bool complete) const {
    comparison result{scheduler_.device(1).name, differences_of(scheduler_.device(0), scheduler_.device(1)), complete};
    for (const auto& row : rows_) {
      const auto state = [&](std::size_t which) {
        return row_state{row.listed[which] && !row.unmeasured[which],
                         row.unmeasured[which] ? &*row.unmeasured[which] : nullptr};
      };
      if (row.comparable()) {
        result.rows.push_back(verdict_on(row));
      } else if (auto other = without_times(row.name, state(0), state(1))) {
        result.rows.push_back(std::move(*other));
      }
    }
    return result;
  }

 private:
  [[nodiscard]] judgement look(const ab_row& row, bool last) const {
    const auto& ratios = row.figures().log_ratios;
    return judge(from_pairs(ratios), given_.gate.limits.of(row.name),
                 false_alarms * share_of_look(ratios.size(), last) / in_common_);
  }

  [[nodiscard]] row_verdict verdict_on(const ab_row& row) const {
    const auto& figures = row.figures();
    if (figures.log_ratios.empty()) return {row.name, verdict::inconclusive, false, "it was not measured"};
    row_verdict result{row.name};
    const auto found = row.settled ? *row.settled : look(row, true);
    result.decide(found);
    result.base_time = median(figures.base_times);
    result.new_time = result.base_time * found.ratio;
    result.threshold = given_.gate.limits.of(row.name);
    result.units = figures.log_ratios.size();
    if (row.event_timed[0] != row.event_timed[1]) result.remark(timers_differ);
    if (row.chosen[0] != row.chosen[1])
      result.remark(fmt::format("the variant is {}, was {}", to_string(row.chosen[1].value_or(variant{})),
                                to_string(row.chosen[0].value_or(variant{}))));
    if (found.kind == verdict::inconclusive)
      result.remark(
          fmt::format("about --budget {:.0f} would settle it", std::ceil(elapsed_.count() * found.data_needed)));
    return result;
  }

  std::array<std::size_t, 2> random_order() {
    return random_() % 2 == 0 ? std::array<std::size_t, 2>{0, 1} : std::array<std::size_t, 2>{1, 0};
  }

  std::optional<measurement> ask(std::size_t at, std::size_t which, step what) {
    auto& row = rows_[at];
    if (!row.listed[which]) return std::nullopt;
    row_request request{.stage = what, .pinned = row.chosen[which], .budget = turn.count()};
    // The tuner's luck is no regression.
    if (which == 1) request.preferred = row.chosen[0];
    auto outcome = scheduler_.ask(at, which, request);
    if (outcome.bad_input) throw input_error(outcome.unmeasured.value().reason);
    if (outcome.unmeasured) row.unmeasured[which] = std::move(outcome.unmeasured);
    return std::move(outcome.measured);
  }

  void run_row(std::size_t at) {
    auto& row = rows_[at];
    // The base goes first only while it has its variant to choose.
    for (const auto which : std::exchange(row.tried, true) ? random_order() : std::array<std::size_t, 2>{0, 1}) {
      if (const auto held = ask(at, which, step::hold)) row.chosen[which] = held->chosen;
    }
    std::array<turn_times, 2> times;
    const auto start = host_clock::now();
    for (std::size_t turns = 0;
         row.comparable() && turns < most_turns && (turns < fewest_turns || since(start) < all_turns); ++turns) {
      for (const auto which : random_order()) {
        const auto taken = ask(at, which, step::take_turn);
        if (!taken) break;
        times[which].event.push_back(taken->event_timed ? std::optional(taken->meaningful(taken->real_time()))
                                                        : std::nullopt);
        times[which].host.push_back(taken->host_time);
      }
    }
    for (const auto which : random_order()) {
      if (const auto closed = ask(at, which, step::close))
        row.event_timed[which] = row.event_timed[which] && closed->event_timed;
    }
    if (!row.comparable() || scheduler_.given_up()) return;
    row.by_events.add(times[0].event, times[1].event);
    row.by_host.add(times[0].host, times[1].host);
    if (share_of_look(row.figures().log_ratios.size(), false) == 0) return;
    if (const auto found = look(row, false); found.settled) row.settled = found;
  }

  const options& given_;
  std::vector<ab_row> rows_;
  scheduler scheduler_;
  double in_common_;
  seconds elapsed_{};
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace

exit_code ab_command(const options& given) {
  const auto start = host_clock::now();
  require_report_files(given.gate);
  const stop_signals signals;
  ab_gate sides(given, signals);
  bool complete = false;
  bool stopped = false;
  try {
    complete = sides.run(start);
  } catch (const interrupted&) {
    stopped = true;
  }
  const auto result = sides.conclude(complete);
  const auto code = report_verdicts({&result, 1}, given.gate);
  if (code == exit_code::fine &&
      std::ranges::none_of(result.rows, [](const row_verdict& row) { return row.judged.has_value(); })) {
    throw input_error("no row could be measured on both sides");
  }
  return stopped ? exit_code::interrupted : code;
}

}  // namespace clgauge::cli
