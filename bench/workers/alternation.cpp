#include "workers/alternation.hpp"

#include <cmath>

#include "clgauge/base/error.hpp"

namespace clgauge::cli {
namespace {

/// In each pair a row's sides are visited until their figures are about this precise, up to that often and for that
/// long in all. Where visits agree, as on a GPU, it is processes that differ, and the time is better spent on more
/// pairs.
constexpr double precision = 0.015;
constexpr double most_visits = 6;
constexpr seconds all_visits{0.03};
/// The further checks of the user's own kernels are spread over the pairs that every gate has.
constexpr std::size_t checking_pairs = 3;

std::size_t visits_for(const scatter& known) {
  const double needed = std::ceil(known.variance / (precision * precision));
  return static_cast<std::size_t>(std::clamp(needed, known.freedom < 4 ? 3.0 : 1.0, most_visits));
}

std::vector<scheduled_row> schedule_for(const std::vector<ab_participant>& sides,
                                        const std::vector<row_match>& matches) {
  std::vector<scheduled_row> all;
  all.reserve(matches.size());
  for (const auto& match : matches)
    all.push_back(
        *std::ranges::find(sides.at(match.changed ? new_side : base_side).rows, match.name(), &scheduled_row::name));
  return all;
}

std::vector<worker_pool> take_workers(std::vector<ab_participant>& sides) {
  std::vector<worker_pool> pools;
  pools.reserve(sides.size());
  for (auto& each : sides) pools.push_back(std::move(each.workers));
  return pools;
}

}  // namespace

alternation::alternation(std::vector<ab_participant> sides, const std::vector<row_match>& matches)
    : schedule_(schedule_for(sides, matches)), sides_(std::move(sides)), scheduler_(take_workers(sides_), schedule_) {
  for (const auto& match : matches) rows_.push_back({{match.changed, match.base}});
}

std::optional<measurement> alternation::visit(std::size_t at, side which, row_request request) {
  auto& row = rows_[at];
  if (!row.works_on(which)) return std::nullopt;
  request.name = row.names[which].value();
  const auto& asked = sides_[which].asked;
  request.exhaustive = asked.exhaustive;
  request.tune_budget = asked.tune_budget;
  request.tune_energy = asked.tune_energy;
  auto outcome = scheduler_.ask(at, which, request);
  if (outcome.bad_input && which == new_side) throw input_error(outcome.unmeasured.value().reason);
  row.unmeasured[which] = std::move(outcome.unmeasured);
  sampling_ += seconds(outcome.visit_time);
  if (outcome.measured) row.chosen[which] = outcome.measured->chosen;
  return std::move(outcome.measured);
}

// Each side searches, and each tries what the other found. They end up apart only if each one's variant is clearly the
// faster on its own side, which luck cannot bring about for the same code.
void alternation::choose_variants(std::size_t at) {
  const auto& chosen = rows_[at].chosen;
  visit(at, base_side, {});
  visit(at, new_side, {.incumbent = chosen[base_side]});
  if (rows_[at].comparable() && chosen[base_side] != chosen[new_side])
    visit(at, base_side, {.incumbent = chosen[new_side], .rival = chosen[base_side]});
}

void alternation::alternate(std::size_t at) {
  auto& row = rows_[at];
  const auto began = host_clock::now();
  std::array<std::vector<measurement>, 2> visits;
  std::array order{new_side, base_side};
  std::ranges::shuffle(order, random_);
  sampling_ = {};
  for (std::size_t turn = 0; turn < visits_for(row.visit_scatter) && sampling_ < all_visits; ++turn) {
    for (const auto which : order) {
      const bool checks = turn == 0 && row.attempts <= checking_pairs && row.works_on(which) && !sides_[which].built_in;
      const bool energy =
          turn == 0 && row.comparable() && sides_[base_side].asked.energy && sides_[new_side].asked.energy;
      auto found = visit(at, which,
                         {.pinned = row.chosen[which],
                          .more_checks = checks ? checks_of_own_kernels / checking_pairs : 0,
                          .energy = energy});
      if (found) visits[which].push_back(std::move(*found));
    }
    if (scheduler_.given_up() || !row.comparable()) return;
    std::ranges::reverse(order);
  }
  row.cost = since(began);
  for (const auto& own : visits) {
    std::vector<double> times(own.size());
    std::ranges::transform(own, times.begin(),
                           [](const measurement& each) { return std::log(each.meaningful(each.real_time())); });
    const auto freedom = static_cast<double>(own.size() - 1);
    row.visit_scatter = row.visit_scatter.pooled_with({moments_of(times).squares / std::max(freedom, 1.0), freedom});
  }
  row.times.add(merge_visits(visits[base_side]), merge_visits(visits[new_side]));
  if (visits[base_side][0].energy && visits[new_side][0].energy)
    add_energy_rows(at, visits[base_side][0], visits[new_side][0]);
}

void alternation::add_energy_rows(std::size_t at, const measurement& base, const measurement& changed) {
  for (std::size_t suffix = 0; suffix < energy_suffixes.size(); ++suffix) {
    const std::pair part(at, suffix);
    auto before = energy_row(base, suffix), after = energy_row(changed, suffix);
    auto own = std::ranges::find(rows_, part, &ab_row::part_of);
    if (own == rows_.end()) own = rows_.insert(own, {.names = {after.name, before.name}, .part_of = part});
    own->times.add(std::move(before), std::move(after));
    own->cost = rows_[at].cost;
  }
}

seconds alternation::run_pair(const std::vector<std::size_t>& wanted) {
  const auto start = host_clock::now();
  scheduler_.start_workers();
  const auto starting = since(start);
  scheduler_.run_round([&](std::size_t at, double) {
    const auto comes_with = [&](std::size_t each) {
      return rows_[each].part_of.value_or(std::pair(each, 0)).first == at;
    };
    if (std::ranges::none_of(wanted, comes_with)) return;
    if (rows_[at].attempts++ == 0 && schedule_[at].tuned) choose_variants(at);
    alternate(at);
  });
  scheduler_.end_round();
  for (auto& each : rows_) {
    if (each.part_of) each.unmeasured = rows_[each.part_of->first].unmeasured;
  }
  return starting;
}

}  // namespace clgauge::cli
