// One row of `ab`: what each pair of processes found, and the verdict on that.
#pragma once

#include "clgauge/analysis/pairs.hpp"
#include "clgauge/results/gate.hpp"

namespace clgauge {

class paired_row {
 public:
  /// Each side's figure is the one that a round of `run` would have.
  void add(measurement base, measurement changed);

  [[nodiscard]] std::size_t pairs() const { return base_.size(); }
  [[nodiscard]] paired_ratios ratios() const;
  [[nodiscard]] row_verdict verdict_of(const judgement& found, double threshold) const;

 private:
  /// Unless every process timed it by events.
  [[nodiscard]] bool by_host() const;
  [[nodiscard]] std::vector<double> times(const std::vector<measurement>& side) const;

  std::vector<measurement> base_, changed_;
};

}  // namespace clgauge
