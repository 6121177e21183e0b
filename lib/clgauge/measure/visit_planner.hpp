// Decides which rows to visit again: time goes to those whose visits disagree, and to those that cost little.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "clgauge/base/time.hpp"

namespace clgauge {

class visit_planner {
 public:
  explicit visit_planner(std::size_t rows) : rows_(rows) {}

  /// No row is visited again until it has had its first visit of the round.
  void start_round();
  /// A visit found `time`, in any unit, and the next would take about `cost`.
  void record(std::size_t row, double time, seconds cost);
  [[nodiscard]] seconds cost(std::size_t row) const { return rows_.at(row).cost; }
  /// The row gets no more visits in this round.
  void retire(std::size_t row) { rows_.at(row).open = false; }

  /// Rows whose visits fit into `allowance` together, each at most once, so that its visits lie apart. It stops at the
  /// first row that does not fit, which saves up for that one; a row that costs more than `pass_limit` is passed
  /// over.
  [[nodiscard]] std::vector<std::size_t> next_pass(seconds allowance, seconds pass_limit) const;

 private:
  struct history {
    bool open = false;
    seconds cost{};
    std::vector<double> this_round;  ///< logarithms
    /// Of all earlier rounds, each about its own mean.
    double squares = 0, freedom = 0;
  };

  /// Nothing if the row is known well enough.
  [[nodiscard]] static std::optional<double> priority(const history& row);

  std::vector<history> rows_;
};

}  // namespace clgauge
