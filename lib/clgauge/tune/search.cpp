#include "clgauge/tune/search.hpp"

#include <algorithm>
#include <cmath>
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

class searcher {
 public:
  explicit searcher(const search_problem& problem) : problem_(problem), order_(problem.places.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, std::mt19937(1));
  }

  std::optional<std::size_t> run() {
    for (const auto start : problem_.starts) visit(start);
    if (!problem_.guided) {
      explore();
      confirm_leaders();
    }
    for (std::size_t tried = 1; ranking_.empty() && tried <= order_.size(); ++tried) scatter(tried);
    if (ranking_.empty()) return std::nullopt;
    const bool from_guide = problem_.guided && std::isfinite(times_[problem_.starts.front()]);
    return problem_.guided ? climb(from_guide ? problem_.starts.front() : best()) : best();
  }

 private:
  [[nodiscard]] std::size_t best() const { return ranking_.begin()->second; }

  void measure(std::size_t point) {
    const auto time = problem_.time_of(point);
    std::erase_if(ranking_, [&](const auto& entry) { return entry.second == point; });
    auto& known = times_.try_emplace(point, HUGE_VAL).first->second;
    known = time ? std::min(known, *time) : HUGE_VAL;
    if (time) ranking_.emplace(known, point);
  }

  void visit(std::size_t point) {
    if (!times_.contains(point)) measure(point);
  }

  /// Tries points at random until `total` have been tried.
  void scatter(std::size_t total) {
    for (; scattered_ < order_.size() && times_.size() < total; ++scattered_) {
      if (!problem_.skip(order_[scattered_])) visit(order_[scattered_]);
    }
  }

  /// For each coordinate and direction, the nearest point that lies that way. Where constraints tie coordinates
  /// together, it differs in others too.
  [[nodiscard]] std::vector<std::size_t> neighbours(std::size_t centre) const {
    const auto& here = problem_.places[centre];
    std::map<std::pair<std::size_t, bool>, std::pair<int, std::size_t>> nearest;
    for (std::size_t point = 0; point < problem_.places.size(); ++point) {
      const auto& there = problem_.places[point];
      int distance = 0;
      for (std::size_t axis = 0; axis < here.size(); ++axis)
        distance += there[axis] == here[axis] ? 0 : 100 + std::abs(there[axis] - here[axis]);
      for (std::size_t axis = 0; axis < here.size(); ++axis) {
        if (there[axis] == here[axis]) continue;
        auto& best = nearest.try_emplace({axis, there[axis] > here[axis]}, INT32_MAX, centre).first->second;
        if (distance < best.first && !problem_.skip(point)) best = {distance, point};
      }
    }
    std::vector<std::size_t> points;
    points.reserve(nearest.size());
    for (const auto& entry : nearest) points.push_back(entry.second.second);
    return points;
  }

  /// Staying put unless a gain is clear also makes two runs choose alike.
  std::optional<std::size_t> climb(std::size_t centre) {
    const auto beaten = [&] {
      return !ranking_.empty() && problem_.clearly_faster(ranking_.begin()->first, times_[centre]);
    };
    for (bool first = true;; centre = best(), first = false) {
      auto near = neighbours(centre);
      std::erase(near, centre);
      if (first && problem_.challenger && !near.empty()) near = {near[*problem_.challenger % near.size()]};
      for (const auto point : near) visit(point);
      // It may only be that the machine has become faster since.
      if (beaten()) measure(centre);
      if (ranking_.empty()) return std::nullopt;
      if (!beaten()) return centre;
    }
  }

  /// A scatter; then the points with the lowest bounds in a model of all times so far; then the neighbours of the best.
  void explore() {
    const auto budget = std::clamp(static_cast<std::size_t>(unguided_share * static_cast<double>(order_.size())),
                                   unguided_fewest, unguided_most);
    scatter(budget / 6);
    if (!ranking_.empty()) follow_model(budget * 3 / 4);
    for (auto fresh = untried_neighbour(); fresh && times_.size() < budget; fresh = untried_neighbour()) visit(*fresh);
    scatter(budget);
  }

  void follow_model(std::size_t total) {
    // In a large space the model knows a sample of the points, and neighbours lead to the others.
    std::set<std::size_t> chosen(order_.begin(), order_.begin() + std::min(std::ssize(order_), most_modelled));
    for (const auto& entry : times_) chosen.insert(entry.first);
    const std::vector known(chosen.begin(), chosen.end());
    std::vector<std::vector<int>> places;
    places.reserve(known.size());
    for (const auto point : known) places.push_back(problem_.places[point]);
    gaussian_process model(places);
    // A point that cannot run counts as a slow one, so that the model turns away from its kind.
    const auto learn = [&](std::size_t at) {
      model.observe(at, std::isfinite(times_[known[at]]) ? times_[known[at]] : ranking_.rbegin()->first);
    };
    for (std::size_t at = 0; at < known.size(); ++at) {
      if (times_.contains(known[at])) learn(at);
    }
    while (times_.size() < total) {
      std::optional<std::size_t> next;
      for (std::size_t at = 0; at < known.size(); ++at) {
        if (!times_.contains(known[at]) && (!next || model.lower_bound(at) < model.lower_bound(*next)) &&
            !problem_.skip(known[at]))
          next = at;
      }
      if (!next) return;
      visit(known[*next]);
      learn(*next);
    }
  }

  /// One of the best point that has any.
  [[nodiscard]] std::optional<std::size_t> untried_neighbour() const {
    for (const auto& entry : ranking_) {
      for (const auto point : neighbours(entry.second)) {
        if (!times_.contains(point)) return point;
      }
    }
    return std::nullopt;
  }

  /// The first points were timed long before the last, and a disturbed one would otherwise stay behind.
  void confirm_leaders() {
    std::vector<std::size_t> leaders;
    for (const auto& [time, point] : ranking_) {
      if (leaders.size() < 3 && time < 1.3 * ranking_.begin()->first) leaders.push_back(point);
    }
    if (leaders.size() < 2) return;
    for (const auto point : leaders) measure(point);
  }

  const search_problem& problem_;
  std::vector<std::size_t> order_;
  std::size_t scattered_ = 0;
  std::map<std::size_t, double> times_;
  std::multimap<double, std::size_t> ranking_;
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
