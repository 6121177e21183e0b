#include "clgauge/results/paired_row.hpp"

#include <cmath>
#include <utility>

namespace clgauge {

void paired_row::add(measurement base, measurement changed) {
  base_.push_back(std::move(base));
  changed_.push_back(std::move(changed));
}

bool paired_row::by_host() const {
  return !std::ranges::all_of(base_, &measurement::event_timed) ||
         !std::ranges::all_of(changed_, &measurement::event_timed);
}

std::vector<double> paired_row::times(const std::vector<measurement>& side) const {
  const bool host = by_host();
  std::vector<double> all(side.size());
  std::ranges::transform(side, all.begin(), [&](const measurement& row) {
    return host ? row.host_time : row.meaningful(row.real_time());
  });
  return all;
}

paired_ratios paired_row::ratios() const {
  if (base_.empty()) return {};
  const auto before = times(base_), after = times(changed_);
  paired_ratios all{.kind = kind_of(base_[0]), .time = median(before)};
  std::vector<double> of_visits;
  for (std::size_t at = 0; at < pairs(); ++at) {
    all.log_ratios.push_back(std::log(after[at] / before[at]));
    of_visits.push_back(base_[at].negligible() ? 0 : base_[at].visit_variance + changed_[at].visit_variance);
  }
  all.visit_variance = median(of_visits);
  return all;
}

row_verdict paired_row::verdict_of(const judgement& found, double threshold) const {
  auto before = merge_rounds(base_), after = merge_rounds(changed_);
  // What holds back both sides, as they alternate, cannot pass for a change.
  const auto shared = before.throttled == after.throttled ? std::exchange(before.throttled, "") : "";
  if (!shared.empty()) after.throttled.clear();
  auto row = with_times(before, after, found, median(times(base_)), threshold, by_host());
  if (!shared.empty()) row.remark("both sides were throttled by " + shared);
  row.units = pairs();
  if (before.throttled.empty() && after.throttled.empty()) row.log_ratios = ratios().log_ratios;
  if (by_host() && (std::ranges::any_of(base_, &measurement::event_timed) ||
                    std::ranges::any_of(changed_, &measurement::event_timed)))
    row.remark(timers_differ);
  return row;
}

}  // namespace clgauge
