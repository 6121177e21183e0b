// The trials of one search, by their points in its space, among them those that other processes have made.
#pragma once

#include <cmath>
#include <exception>
#include <map>
#include <set>

#include "clgauge/results/model.hpp"

namespace clgauge {

class trial_log {
 public:
  using trial = tuning_report::trial;

  /// From elsewhere. It stands in for the point's first trial here.
  void adopt(std::size_t point, const trial& made);
  void add(std::size_t point, const trial& made, const std::exception_ptr& failure);

  /// Whether the point needs no new trial this time: it has an adopted one that is still unused, or it does not work.
  bool answers(std::size_t point);
  [[nodiscard]] bool has(std::size_t point) const { return times_.contains(point); }
  [[nodiscard]] bool has_unused() const { return !unused_.empty(); }
  /// Its least cost.
  [[nodiscard]] std::optional<double> time_if_any(std::size_t point) const;
  /// The least time of all, in seconds.
  [[nodiscard]] double best() const { return best_; }
  [[nodiscard]] std::vector<std::size_t> points() const;
  [[nodiscard]] const std::vector<trial>& trials() const { return trials_; }

  /// Throws what the first variant that was rejected threw, or else the first that was unsupported.
  [[noreturn]] void fail() const;

 private:
  std::vector<trial> trials_;
  std::map<std::size_t, double> times_;  ///< 0 for a variant that does not work
  std::set<std::size_t> unused_;
  double best_ = HUGE_VAL;
  std::exception_ptr rejection_, obstacle_;
};

}  // namespace clgauge
