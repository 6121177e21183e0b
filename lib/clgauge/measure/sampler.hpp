// Runs a workload's units and times them. It is the only code that reads a clock for a result.
#pragma once

#include <optional>
#include <vector>

#include "clgauge/measure/cache_flush.hpp"
#include "clgauge/measure/sample.hpp"
#include "clgauge/measure/stopping.hpp"
#include "clgauge/measure/timing_loop.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {

class sampler final : private timed_steps {
 public:
  /// `trust_events` says which of a sample's two times the stopping rule looks at.
  sampler(workbench& bench, workload& subject, const timing_loop& loop, bool cold, bool trust_events);

  /// One unit from poisoned outputs, and the whole check. The first also has the driver compile what it put off.
  check_report check();
  /// The same, with the unit as one more sample.
  check_report checked_sample();
  void take(std::size_t count);
  /// Takes samples, in addition to any so far, until `rule` is content.
  void collect(const stopping_rule& rule);
  /// Runs units for a moment and forgets them, if they are short enough for start-up effects to matter.
  void warm_up(seconds budget);

  [[nodiscard]] bool content(const stopping_rule& rule) const { return rule.next_batch(times_, elapsed_) == 0; }
  /// What the unit of the last `check` took, with any compilation.
  [[nodiscard]] seconds checked_unit() const { return checked_unit_; }
  [[nodiscard]] const work& declared() const { return work_; }
  [[nodiscard]] const std::vector<sample>& samples() const { return samples_; }
  /// Each sample's time in seconds, by the clock that is trusted so far.
  [[nodiscard]] const std::vector<double>& times() const { return times_; }
  [[nodiscard]] seconds cpu_time() const { return cpu_time_; }

 private:
  void prepare() override;
  seconds run() override;
  void confirm() override;
  sample run_unit();

  workbench& bench_;
  workload& subject_;
  const timing_loop& loop_;
  work work_;
  bool trust_events_;
  std::optional<cache_flush> flush_;
  std::vector<sample> samples_;
  std::vector<double> times_;
  seconds cpu_time_{};
  seconds elapsed_{};
  seconds checked_unit_{};
};

}  // namespace clgauge
