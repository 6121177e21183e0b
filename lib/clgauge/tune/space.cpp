#include "clgauge/tune/space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

/// Up to this many variants are all planned at once, so that the space's size counts only those that can run.
constexpr std::size_t most_planned = 20'000;

}  // namespace

variant_space::variant_space(const kernel_file& file, const device_facts& device, std::size_t n)
    : file_(file), device_(device), n_(n), places_(list_combinations(file, device, n)) {
  for (const auto& macro : file.tune.macros) {
    auto& order = by_rank_.emplace_back(macro.second.size());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, [&](int a, int b) { return macro.second[a] < macro.second[b]; });
    std::vector<int> ranks(order.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = static_cast<int>(rank);
    for (auto& place : places_) place[by_rank_.size() - 1] = ranks[place[by_rank_.size() - 1]];
  }
  if (size() <= most_planned) drop_misfits();
  if (!file.tune.start.empty()) start_ = nearest_to_start();
}

const macro_value& variant_space::value_at(std::size_t point, std::size_t dimension) const {
  return file_.tune.macros[dimension].second[by_rank_[dimension][places_[point][dimension]]];
}

variant variant_space::at(std::size_t point) const {
  auto indices = places_[point];
  for (std::size_t at = 0; at < by_rank_.size(); ++at) indices[at] = by_rank_[at][indices[at]];
  return variant_of(file_, device_, n_, indices);
}

std::string variant_space::obstacle(std::size_t point) const {
  try {
    plan_launch(file_, device_, n_, at(point));
    return {};
  } catch (const input_error& error) {
    return error.what();
  }
}

void variant_space::drop_misfits() {
  std::vector<coordinates> kept;
  std::optional<variant> first;
  for (std::size_t point = 0; point < size(); ++point) {
    // The file's own local size may be in the list to tune too.
    if (!fits(point) || at(point) == first) continue;
    if (!first) first = at(point);
    kept.push_back(places_[point]);
  }
  if (kept.empty()) throw input_error(obstacle(size() - 1));
  places_ = std::move(kept);
  all_fit_ = true;
}

std::optional<std::size_t> variant_space::find(std::optional<variant> wanted) const {
  const auto& macros = file_.tune.macros;
  if (!wanted || wanted->macros.size() != macros.size()) return std::nullopt;
  wanted->size = 0;
  coordinates ranks;
  for (std::size_t at = 0; at < macros.size(); ++at) {
    if (!wanted->macros.contains(macros[at].first)) return std::nullopt;
    const auto found = std::ranges::find(by_rank_[at], wanted->macros.at(macros[at].first),
                                         [&](int index) { return macros[at].second[index]; });
    ranks.push_back(static_cast<int>(found - by_rank_[at].begin()));
  }
  const auto place_of = [&](std::size_t point) -> const coordinates& { return places_[point]; };
  if (sorted_.empty()) {
    sorted_.resize(size());
    std::ranges::iota(sorted_, 0);
    std::ranges::stable_sort(sorted_, {}, place_of);
  }
  for (auto point = std::ranges::lower_bound(sorted_, ranks, {}, place_of);
       point != sorted_.end() && std::equal(ranks.begin(), ranks.end(), places_[*point].begin()); ++point) {
    if (fits(*point) && at(*point) == *wanted) return *point;
  }
  return std::nullopt;
}

std::size_t variant_space::nearest_to_start() const {
  const auto numbers = base_numbers(file_, device_, n_, plain_variant(file_, device_, n_));
  const auto& macros = file_.tune.macros;
  std::map<std::size_t, double> wanted;  // by dimension
  for (const auto& start : file_.tune.start) {
    const auto macro = std::ranges::find_if(macros, [&](const auto& each) { return each.first == start.first; });
    wanted[macro - macros.begin()] = evaluate(start.second, numbers);
  }
  std::pair<double, std::size_t> nearest{HUGE_VAL, 0};
  for (std::size_t point = 0; point < size(); ++point) {
    double distance = 0;
    for (const auto& [dimension, value] : wanted) {
      if (distance >= nearest.first) break;
      const double actual =
          dimension < macros.size()
              ? number_of(value_at(point, dimension)).value_or(value)
              : (fits(point) ? static_cast<double>(planned_launch{.local = at(point).local}.group_size()) : HUGE_VAL);
      distance += std::abs(std::asinh(actual) - std::asinh(value));  // a ratio that is also defined for 0
    }
    if (distance < nearest.first && fits(point)) nearest = {distance, point};
  }
  return nearest.second;
}

}  // namespace clgauge
