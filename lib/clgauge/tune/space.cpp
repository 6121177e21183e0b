#include "clgauge/tune/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

/// Counts through all combinations, like an odometer. False after the last.
bool advance(coordinates& digits, const coordinates& limits) {
  for (std::size_t at = digits.size(); at-- > 0;) {
    if (++digits[at] < limits[at]) return true;
    digits[at] = 0;
  }
  return false;
}

std::size_t nearest_to_start(const kernel_file& file, const device_facts& device, std::size_t n,
                             const std::vector<variant>& variants) {
  number_table wanted;
  for (const auto& [name, value] : file.tune.start)
    wanted[name] = evaluate(value, base_numbers(file, device, n, variants.front()));
  const auto distance = [&](const variant& candidate) {
    double total = 0;
    for (const auto& [name, value] : wanted) {
      const double actual = name == "local" ? static_cast<double>(planned_launch{.local = candidate.local}.group_size())
                                            : static_cast<double>(candidate.macros.at(name));
      total += std::abs(std::asinh(actual) - std::asinh(value));  // a ratio that is also defined for 0
    }
    return total;
  };
  return static_cast<std::size_t>(std::ranges::min_element(variants, {}, distance) - variants.begin());
}

}  // namespace

std::optional<std::size_t> variant_space::find(std::optional<variant> wanted) const {
  if (!wanted) return std::nullopt;
  wanted->size = 0;
  const auto found = std::ranges::find(variants, *wanted);
  return found == variants.end() ? std::nullopt : std::optional<std::size_t>(found - variants.begin());
}

variant_space list_variants(const kernel_file& file, const device_facts& device, std::size_t n) {
  const auto& tune = file.tune;
  coordinates limits;
  for (const auto& macro : tune.macros) limits.push_back(static_cast<int>(macro.second.size()));
  limits.push_back(static_cast<int>(tune.local.size()) + 1);

  variant_space space;
  std::string obstacle = fmt::format("{}: no variant meets the constraints at n = {}", file.origin, n);
  coordinates place(limits.size());
  do {
    // The last coordinate's 0 is the file's own local size, which with a list to tune is only for the plain variant.
    const bool plain = std::ranges::all_of(place, [](int rank) { return rank == 0; });
    if (place.back() == 0 && !plain && !tune.local.empty()) continue;
    variant candidate;
    for (std::size_t at = 0; at < tune.macros.size(); ++at)
      candidate.macros[tune.macros[at].first] = tune.macros[at].second[place[at]];
    try {
      candidate.local = evaluate_shape(place.back() == 0 ? file.local : tune.local[place.back() - 1],
                                       base_numbers(file, device, n, candidate));
      const auto numbers = base_numbers(file, device, n, candidate);
      if (!plain &&
          !std::ranges::all_of(tune.constraints, [&](const expression& rule) { return evaluate(rule, numbers) != 0; }))
        continue;
      if (!plain && !space.variants.empty() && candidate == space.variants.front()) continue;
      plan_launch(file, device, n, candidate);
    } catch (const input_error& error) {
      obstacle = error.what();
      continue;
    }
    space.variants.push_back(std::move(candidate));
    auto& ranks = space.places.emplace_back(place);
    for (std::size_t at = 0; at < tune.macros.size(); ++at) {
      const auto& values = tune.macros[at].second;
      ranks[at] = static_cast<int>(
          std::ranges::count_if(values, [&](std::int64_t other) { return other < values[place[at]]; }));
    }
  } while (advance(place, limits));

  if (space.variants.empty()) throw input_error(obstacle);
  if (!tune.start.empty()) space.start = nearest_to_start(file, device, n, space.variants);
  return space;
}

}  // namespace clgauge
