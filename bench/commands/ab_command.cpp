// clgauge ab: measures two commands in alternation, over fresh pairs of processes, until each row is decided.
#include <fmt/format.h>

#include <cmath>

#include "clgauge/base/error.hpp"
#include "commands/commands.hpp"
#include "output/progress.hpp"
#include "output/publish.hpp"
#include "output/verdict_report.hpp"
#include "workers/alternation.hpp"

namespace clgauge::cli {
namespace {

constexpr seconds usual_budget{8};
/// Without --budget there are this many pairs, however long that takes; with it, at least `fewest_pairs`.
constexpr std::size_t usual_pairs = 8;
/// After those, a pair takes only the rows that gain most from it, for this share of the budget.
constexpr double share_of_a_pair = 1.0 / 40;

std::vector<row_match> matches_of(const std::vector<ab_participant>& sides, const options& given) {
  std::array<std::vector<std::string>, 2> names;
  for (std::size_t which = 0; which < sides.size(); ++which) {
    for (const auto& row : sides[which].rows) names.at(which).push_back(row.name);
  }
  auto matches = given.gate.rules.match(names[base_side], names[new_side], row_filter(given.filter));
  if (matches.empty()) throw input_error("no row matches the filter '" + given.filter + "'");
  if (!given.gate.rules.allow_no_base &&
      std::ranges::none_of(matches, [](const row_match& each) { return each.base && each.changed; })) {
    throw input_error(
        "the two sides have no row in common; a kernel file's rows are named after the file, and --rename OLD=NEW "
        "matches two");
  }
  return matches;
}

class ab_gate {
 public:
  ab_gate(const options& given, const std::vector<row_match>& matches, std::vector<ab_participant> sides)
      : given_(given.gate),
        has_base_(sides.size() > 1),
        sides_(std::move(sides), matches),
        in_common_(static_cast<double>(std::ranges::count_if(sides_.rows(), &ab_row::comparable))),
        settled_(matches.size()) {}

  /// False if it had to give up.
  bool run(host_clock::time_point start) {
    const auto budget = given_.budget.value_or(usual_budget);
    progress_bar bar(sides_.workers().device(new_side).name);
    seconds overhead{};
    for (std::size_t pairs = 0; !open_rows().empty(); ++pairs) {
      const auto least = given_.budget ? fewest_pairs : usual_pairs;
      const auto wanted = pairs < least ? open_rows() : neediest_rows(std::max(share_of_a_pair * budget, 2 * overhead));
      if (pairs >= least && since(start) + overhead + cost_of(wanted) > budget) break;
      if (pairs > 0) checkpoint_verdicts(conclude(false), given_);
      bar.show(since(start) / budget, fmt::format("{} rows open", open_rows().size()));
      const auto starting = sides_.run_pair(wanted);
      if (pairs > 0) overhead = starting;
      review_rows();
      elapsed_ = since(start);
      if (sides_.workers().given_up()) return false;
    }
    return true;
  }

  [[nodiscard]] std::optional<worker_failure> base_given_up() const {
    return has_base_ ? sides_.workers().given_up(base_side) : std::nullopt;
  }

  [[nodiscard]] comparison conclude(bool complete) {
    update_estimates();
    const auto& device = sides_.workers().device(new_side);
    comparison result{device.name, differences_of(has_base_ ? sides_.workers().device(base_side) : device, device),
                      complete};
    for (std::size_t at = 0; at < settled_.size(); ++at) {
      const auto& row = sides_.rows()[at];
      const auto state = [&](side which) {
        return row_state{row.works_on(which), row.unmeasured[which] ? &*row.unmeasured[which] : nullptr};
      };
      if (row.comparable()) {
        result.rows.push_back(verdict_on(at));
      } else if (auto other = without_times(row.name(), state(base_side), state(new_side), given_.rules);
                 other && !row.part_of) {
        result.rows.push_back(std::move(*other));
      }
    }
    return result;
  }

 private:
  /// A row that only the new side has is still checked there.
  [[nodiscard]] bool is_open(std::size_t at) const {
    const auto& row = sides_.rows()[at];
    if (row.comparable() || row.part_of) return row.comparable() && !settled_[at];
    return row.works_on(new_side) ? row.attempts < fewest_pairs
                                  : row.attempts == 0 && !given_.rules.is_removed(row.name());
  }

  [[nodiscard]] std::vector<std::size_t> open_rows() const {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < settled_.size(); ++at) {
      if (is_open(at)) open.push_back(at);
    }
    return open;
  }

  [[nodiscard]] seconds cost_of(const std::vector<std::size_t>& rows) const {
    seconds total{};
    for (const auto at : rows) total += sides_.rows()[at].cost;
    return total;
  }

  [[nodiscard]] std::vector<std::size_t> neediest_rows(seconds allowance) const {
    const auto open = open_rows();
    std::vector<open_row> needs;
    for (const auto at : open) {
      const auto& row = sides_.rows()[at];
      needs.push_back({estimates_[at], given_.rules.limits.of(row.name()), row.times.pairs(), row.cost.count()});
    }
    auto chosen = worth_another_pair(needs, allowance.count());
    for (auto& at : chosen) at = open[at];
    return chosen;
  }

  [[nodiscard]] judgement look(std::size_t at, bool last) const {
    const auto& row = sides_.rows()[at];
    return judge(estimates_[at], given_.rules.limits.of(row.name()),
                 false_alarms_of_rows * share_of_look(row.times.pairs(), last) / in_common_);
  }

  void update_estimates() {
    // The first pair may add rows of energy.
    settled_.resize(sides_.rows().size());
    in_common_ = std::max(in_common_, static_cast<double>(std::ranges::count_if(sides_.rows(), &ab_row::comparable)));
    std::vector<paired_ratios> ratios(settled_.size());
    std::ranges::transform(sides_.rows(), ratios.begin(), [](const ab_row& row) { return row.times.ratios(); });
    estimates_ = from_pairs(ratios);
  }

  void review_rows() {
    update_estimates();
    for (const auto at : open_rows()) {
      if (sides_.rows()[at].times.pairs() < fewest_pairs) continue;
      // Only an accusation spends the chance of a false alarm.
      const auto found = look(at, look(at, true).kind == verdict::same);
      if (found.settled) settled_[at] = found;
    }
  }

  [[nodiscard]] row_verdict verdict_on(std::size_t at) const {
    const auto& row = sides_.rows()[at];
    if (row.times.pairs() == 0) return {row.name(), verdict::inconclusive, false, "it was not measured"};
    const auto found = settled_[at].value_or(look(at, true));
    auto result = row.times.verdict_of(found, given_.rules.limits.of(row.name()));
    if (found.kind == verdict::inconclusive)
      result.remark(
          fmt::format("about --budget {:.0f} would settle it", std::ceil(elapsed_.count() * found.data_needed)));
    return result;
  }

  const gate_options& given_;
  bool has_base_;
  alternation sides_;
  double in_common_;
  std::vector<std::optional<judgement>> settled_;  ///< by row
  std::vector<estimate> estimates_;                ///< likewise
  seconds elapsed_{};
};

/// With `no_base`, which says why, it only checks the new side.
exit_code run_gate(const options& given, const stop_signals& signals, host_clock::time_point start,
                   std::string no_base) {
  std::vector<ab_participant> sides;
  sides.push_back(ab_participant::of("--new", given.gate.changed, given, signals));
  try {
    if (no_base.empty()) sides.push_back(ab_participant::of("--base", given.gate.base, given, signals));
  } catch (const input_error& error) {
    if (!given.gate.rules.allow_no_base) throw;
    no_base = error.what();
  }
  const auto matches = matches_of(sides, given);
  std::optional<ab_gate> gate(std::in_place, given, matches, std::move(sides));
  bool complete = false;
  auto least = exit_code::fine;
  try {
    complete = gate->run(start);
  } catch (const interrupted&) {
    least = exit_code::interrupted;
  }
  if (const auto loss = gate->base_given_up(); loss && given.gate.rules.allow_no_base) {
    gate.reset();
    return run_gate(given, signals, start, "it kept failing, last with: " + loss->whole_reason());
  }
  const auto result = gate->conclude(complete);
  return std::max(least, report_verdicts({&result, 1}, no_base, given.gate));
}

}  // namespace

exit_code ab_command(const options& given) {
  const auto start = host_clock::now();
  require_report_files(given.gate);
  const stop_signals signals;
  return run_gate(given, signals, start, "");
}

}  // namespace clgauge::cli
