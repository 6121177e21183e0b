#include "clgauge/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "clgauge/tune/gaussian_process.hpp"

namespace clgauge {
namespace {

/// Without a guide, the search tries this share of the space, within these bounds.
constexpr double unguided_share = 0.35;
constexpr std::size_t unguided_fewest = 16;
constexpr std::size_t unguided_most = 300;
constexpr std::ptrdiff_t most_modelled = 4000;
/// The finalists are the best few within this factor of the best, plus what a disturbance can add to a short trial.
constexpr std::size_t most_finalists = 5;
constexpr double finalists_factor = 1.5;
constexpr double finalists_allowance = 20e-6;
constexpr int final_passes = 3;

class searcher {
 public:
  explicit searcher(const search_problem& problem) : problem_(problem), order_(problem.places.size()) {
    std::ranges::iota(order_, 0);
    std::ranges::shuffle(order_, std::mt19937(1));
  }

  std::optional<std::size_t> run() {
    const auto share = static_cast<std::size_t>(unguided_share * static_cast<double>(order_.size()));
    const auto usual = std::clamp(share, unguided_fewest, unguided_most);
    planned_ = problem_.guided ? 0 : std::max({usual, problem_.open_ended ? share : 0, problem_.starts.size()});
    // No time is needed to choose these, so the queue may be longer.
    for (const auto start : problem_.starts) propose(start, 2 * problem_.lookahead + (problem_.guided ? 4 : 0));
    if (!problem_.guided) explore(usual);
    work_down_to(0);
    if (!problem_.guided) {
      surround_best();
      race_finalists();
    }
    for (std::size_t tried = 1; ranking_.empty() && tried <= order_.size(); ++tried) scatter(tried, 0);
    if (ranking_.empty()) return std::nullopt;
    const bool from_guide = problem_.guided && std::isfinite(times_[problem_.starts.front()]);
    return problem_.guided ? climb(from_guide ? problem_.starts.front() : best()) : best();
  }

 private:
  [[nodiscard]] std::size_t best() const { return ranking_.begin()->second; }

  void measure(std::size_t point) {
    const auto time = problem_.time_of(point);
    if (times_.contains(point)) std::erase_if(ranking_, [&](const auto& entry) { return entry.second == point; });
    auto& known = times_.try_emplace(point, HUGE_VAL).first->second;
    known = time ? std::min(known, *time) : HUGE_VAL;
    if (time) ranking_.emplace(known, point);
  }

  /// Returns the points that it tried.
  std::vector<std::size_t> work_down_to(std::size_t length) {
    std::vector<std::size_t> tried;
    for (; queue_.size() > length; queue_.pop_front()) {
      stopped_ = stopped_ || ((!ranking_.empty() || times_.size() >= unguided_fewest) && problem_.out_of_time());
      if (!stopped_) measure(tried.emplace_back(queue_.front()));
    }
    return tried;
  }

  /// Queues the point if it is new, and tries those at the front until the queue has that length.
  std::vector<std::size_t> propose(std::size_t point, std::size_t length) {
    if (stopped_ || !proposed_.insert(point).second) return {};
    queue_.push_back(point);
    problem_.expect(point, planned_ - std::min(planned_, proposed_.size()));
    return work_down_to(length);
  }

  [[nodiscard]] bool short_of(std::size_t total) const { return !stopped_ && proposed_.size() < total; }

  /// Proposes points at random until there are `total`.
  void scatter(std::size_t total, std::size_t lookahead) {
    for (; scattered_ < order_.size() && short_of(total); ++scattered_) {
      if (!problem_.skip(order_[scattered_])) propose(order_[scattered_], lookahead);
    }
  }

  /// For each coordinate and direction, the nearest point that lies that way. Where constraints tie coordinates
  /// together, it differs in others too.
  const std::vector<std::size_t>& neighbours(std::size_t centre) {
    if (neighbours_.contains(centre)) return neighbours_[centre];
    const auto& here = problem_.places[centre];
    std::vector<std::pair<int, std::size_t>> nearest(2 * here.size(), {INT32_MAX, centre});
    for (std::size_t point = 0; point < problem_.places.size(); ++point) {
      const auto& there = problem_.places[point];
      int distance = 0;
      for (std::size_t axis = 0; axis < here.size(); ++axis)
        distance += there[axis] == here[axis] ? 0 : 100 + std::abs(there[axis] - here[axis]);
      for (std::size_t axis = 0; axis < here.size(); ++axis) {
        if (there[axis] == here[axis]) continue;
        auto& best = nearest[2 * axis + (there[axis] > here[axis] ? 1 : 0)];
        if (distance < best.first && !problem_.skip(point)) best = {distance, point};
      }
    }
    auto& points = neighbours_[centre];
    for (const auto& entry : nearest) {
      if (entry.second != centre) points.push_back(entry.second);
    }
    return points;
  }

  /// Staying put unless a gain is clear also makes two runs choose alike.
  std::optional<std::size_t> climb(std::size_t centre) {
    const auto beaten = [&] {
      return !ranking_.empty() && problem_.clearly_faster(ranking_.begin()->first, times_[centre]);
    };
    for (bool first = true;; centre = best(), first = false) {
      auto near = neighbours(centre);
      if (first && problem_.challenger && !near.empty()) near = {near[*problem_.challenger % near.size()]};
      for (const auto point : near) propose(point, near.size());
      work_down_to(0);
      // It may only be that the machine has become faster since.
      if (beaten()) measure(centre);
      if (ranking_.empty()) return std::nullopt;
      if (!beaten()) return centre;
    }
  }

  /// A scatter; then the points with the lowest bounds in a model of all times so far; then the neighbours of the best.
  void explore(std::size_t usual) {
    const auto lookahead = std::min(problem_.lookahead, usual / 6);
    scatter(usual / 6, lookahead);
    while (ranking_.empty() && !queue_.empty()) work_down_to(queue_.size() - 1);
    if (!ranking_.empty() && short_of(usual * 3 / 4)) follow_model(usual * 3 / 4, lookahead);
    while (const auto fresh = short_of(planned_) ? untried_neighbour() : std::nullopt) propose(*fresh, lookahead);
    scatter(planned_, lookahead);
  }

  void follow_model(std::size_t total, std::size_t lookahead) {
    // In a large space the model knows a sample of the points, and neighbours lead to the others.
    std::set<std::size_t> chosen(order_.begin(), order_.begin() + std::min(std::ssize(order_), most_modelled));
    chosen.insert(proposed_.begin(), proposed_.end());
    const std::vector known(chosen.begin(), chosen.end());
    std::vector<std::vector<int>> places;
    places.reserve(known.size());
    for (const auto point : known) places.push_back(problem_.places[point]);
    gaussian_process model(places);
    // A point that cannot run counts as a slow one, so that the model turns away from its kind.
    const auto learn = [&](std::size_t point) {
      model.observe(std::isfinite(times_[point]) ? times_[point] : ranking_.rbegin()->first);
    };
    const auto expect = [&](std::size_t point) {
      model.expect(static_cast<std::size_t>(std::ranges::lower_bound(known, point) - known.begin()));
    };
    for (const auto& entry : times_) {
      expect(entry.first);
      learn(entry.first);
    }
    std::ranges::for_each(queue_, expect);
    while (short_of(total)) {
      std::optional<std::size_t> next;
      for (std::size_t at = 0; at < known.size(); ++at) {
        if ((!next || model.lower_bound(at) < model.lower_bound(*next)) && !proposed_.contains(known[at]) &&
            !problem_.skip(known[at]))
          next = at;
      }
      if (!next) return;
      model.expect(*next);
      std::ranges::for_each(propose(known[*next], lookahead), learn);
    }
  }

  /// One of the best point that has any.
  std::optional<std::size_t> untried_neighbour() {
    for (const auto& entry : ranking_) {
      for (const auto point : neighbours(entry.second)) {
        if (!proposed_.contains(point)) return point;
      }
    }
    return std::nullopt;
  }

  /// The best point may have been one of the last, so that the plan left no room for its neighbours.
  void surround_best() {
    for (std::size_t before = 0; !stopped_ && !ranking_.empty() && before < proposed_.size();) {
      before = proposed_.size();
      for (const auto point : neighbours(best())) propose(point, SIZE_MAX);
      work_down_to(0);
    }
  }

  /// The first points were timed long before the last, in another state of the machine. So only the times from
  /// alternating passes decide among the finalists.
  void race_finalists() {
    std::vector<std::size_t> finalists;
    for (const auto& [time, point] : ranking_) {
      if (finalists.size() < most_finalists && time < finalists_factor * ranking_.begin()->first + finalists_allowance)
        finalists.push_back(point);
    }
    if (finalists.size() < 2) return;
    std::map<std::size_t, std::vector<double>> raced;
    for (int pass = 0; pass < final_passes; ++pass) {
      for (const auto point : finalists) raced[point].push_back(problem_.time_of(point).value_or(HUGE_VAL));
      std::ranges::reverse(finalists);
    }
    std::multimap<double, std::size_t> outcome;
    for (auto& [point, times] : raced) {
      std::ranges::sort(times);
      if (std::isfinite(times.back())) outcome.emplace(times[times.size() / 2], point);
    }
    std::erase_if(ranking_, [&](const auto& entry) { return raced.contains(entry.second); });
    if (!outcome.empty()) ranking_ = std::move(outcome);
  }

  const search_problem& problem_;
  std::vector<std::size_t> order_;
  std::size_t scattered_ = 0;
  std::size_t planned_ = 0;
  std::set<std::size_t> proposed_;
  std::deque<std::size_t> queue_;  ///< proposed, and not yet tried
  std::map<std::size_t, double> times_;
  std::multimap<double, std::size_t> ranking_;
  std::map<std::size_t, std::vector<std::size_t>> neighbours_;
  bool stopped_ = false;
};

}  // namespace

std::optional<std::size_t> search(const search_problem& problem) { return searcher(problem).run(); }

bool wins_race(const search_problem& problem, std::size_t challenger, std::size_t incumbent, int wins) {
  for (int pairs_left = 3; wins > 0 && wins <= pairs_left; --pairs_left) {
    const bool incumbent_first = pairs_left % 2 == 1;
    const auto first = problem.time_of(incumbent_first ? incumbent : challenger);
    const auto second = problem.time_of(incumbent_first ? challenger : incumbent);
    const auto& [before, after] = incumbent_first ? std::pair(first, second) : std::pair(second, first);
    if (!before || !after) return after.has_value();
    if (problem.clearly_faster(*after, *before)) --wins;
  }
  return wins == 0;
}

bool displaces(const search_problem& problem, timed_point challenger, timed_point holder, bool remembered) {
  if (!problem.clearly_faster(challenger.time, holder.time)) return false;
  const auto far_ahead_of = [&](double time) { return challenger.time * beyond_doubt < time; };
  // A disturbance may have slowed the holder's only trial.
  if (far_ahead_of(holder.time) && (!remembered || far_ahead_of(problem.time_of(holder.point).value_or(HUGE_VAL))))
    return true;
  return wins_race(problem, challenger.point, holder.point, remembered ? 3 : 2);
}

std::vector<std::size_t> covering_points(const std::vector<std::vector<int>>& places) {
  std::set<std::pair<std::size_t, int>> covered;
  const auto news = [&](const std::vector<int>& place) {
    std::size_t count = 0;
    for (std::size_t axis = 0; axis < place.size(); ++axis) count += covered.contains({axis, place[axis]}) ? 0 : 1;
    return count;
  };
  std::vector<std::size_t> points;
  for (auto next = places.begin(); next != places.end() && news(*next) > 0;
       next = std::ranges::max_element(places, {}, news)) {
    points.push_back(static_cast<std::size_t>(next - places.begin()));
    for (std::size_t axis = 0; axis < next->size(); ++axis) covered.emplace(axis, (*next)[axis]);
  }
  return points;
}

}  // namespace clgauge
