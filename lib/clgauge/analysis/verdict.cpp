#include "clgauge/analysis/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clgauge {
namespace {

/// No machine repeats a run better than this.
constexpr double least_drift = 0.005;
/// What is assumed where there are too few rows to show it.
constexpr double usual_drift = 0.03;
constexpr std::size_t rows_that_show_drift = 20;
/// The degrees of freedom that a guessed drift is worth.
constexpr double weight_of_guess = 4;
/// Drift has far more outliers than a normal variable, however many runs there are: at most these degrees of freedom.
constexpr double most_freedom = 6;

}  // namespace

estimate from_pairs(std::span<const double> log_ratios) {
  const auto count = static_cast<double>(log_ratios.size());
  const auto [mean, squares] = moments_of(log_ratios);
  return {mean, count > 1 ? std::sqrt(squares / (count - 1) / count) : 0, count - 1};
}

estimate from_runs(const runs_of_rounds& base, const runs_of_rounds& changed, double drift) {
  double within = 0;
  double between = 0;
  const auto centre_of = [&](const runs_of_rounds& runs) {
    std::vector<double> medians;
    for (const auto& run : runs) {
      const auto rounds = logarithms(run);
      const auto count = static_cast<double>(rounds.size());
      medians.push_back(median(rounds));
      // Not divided by their number: what disturbs one round may just as well last a whole run.
      if (count > 1) within += moments_of(rounds).squares / (count - 1);
    }
    const auto [mean, squares] = moments_of(medians);
    between += squares;
    return mean;
  };
  const double log_ratio = centre_of(changed) - centre_of(base);
  const auto runs = static_cast<double>(base.size() + changed.size());
  const double known = runs - 2;
  // The guess is about other rows, so it fades as this row's own history grows.
  const double guess = within / runs + drift * drift / (1 + known);
  const double variance = (weight_of_guess * guess + between) / (weight_of_guess + known) + least_drift * least_drift;
  const double sides = 1 / static_cast<double>(base.size()) + 1 / static_cast<double>(changed.size());
  return {log_ratio, std::sqrt(std::max(variance, known > 0 ? between / known : 0) * sides),
          std::min(known + weight_of_guess, most_freedom)};
}

double drift_across_rows(std::vector<double> log_ratios) {
  if (log_ratios.size() < rows_that_show_drift) return usual_drift;
  // A shift that all rows share may be a real one. Of the rest, a normal 1.645 deviations hold nine tenths.
  const double shared = median(log_ratios);
  for (auto& value : log_ratios) value = std::abs(value - shared);
  return quantile(std::move(log_ratios), 0.9) / 1.645 / std::numbers::sqrt2;
}

judgement judge(const estimate& found, double threshold, double alpha) {
  constexpr double widest = 10;
  const double limit = std::log1p(threshold);
  const double size = std::abs(found.log_ratio);
  const double reach = found.degrees_of_freedom < 1
                           ? widest
                           : std::min(widest, t_quantile(found.degrees_of_freedom, alpha) * found.standard_error);
  judgement result{verdict::inconclusive,
                   std::exp(found.log_ratio),
                   {std::exp(found.log_ratio - reach), std::exp(found.log_ratio + reach)}};
  if (size > limit && size > reach) {
    result.kind = found.log_ratio > 0 ? verdict::slower : verdict::faster;
    result.settled = size - reach > limit;
  } else if (size + reach <= limit) {
    result.kind = verdict::same;
    result.settled = true;
  } else {
    // If it is no more than noise, the truth is nearer to 1 than the estimate is.
    const double room = size > limit ? size : std::max(limit - size, limit / 4);
    const double in_the_end =
        found.degrees_of_freedom < 1 ? widest : t_quantile(2 * found.degrees_of_freedom, alpha) * found.standard_error;
    result.data_needed = std::clamp(std::pow(in_the_end / room, 2), 2.0, 1000.0);
  }
  return result;
}

double share_of_look(std::size_t pairs, bool last) {
  const auto count = static_cast<double>(pairs);
  if (last) return 0.5;
  return pairs < 3 ? 0 : 1 / (count * (count - 1));
}

}  // namespace clgauge
