// Runs a workload's units and times them. It is the only code that reads a clock for a result.
#pragma once

#include <optional>
#include <vector>

#include "clgauge/measure/cache_flush.hpp"
#include "clgauge/measure/sample.hpp"
#include "clgauge/measure/stopping.hpp"
#include "clgauge/measure/sustained_load.hpp"
#include "clgauge/measure/timing_tools.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {

class sampler {
 public:
  sampler(timing_tools& tools, workload& subject, bool cold);

  /// One unit from poisoned outputs, and the whole check. The first also has the driver compile what it put off.
  check_report check();
  /// Up to `count` more of them, for as long as launches of 2 ms would take: a race may go wrong only now and then.
  void check_repeatedly(std::size_t count);
  /// One of them, with the unit as one more sample.
  check_report checked_sample();

  /// Runs units for that long, and keeps none of them.
  void warm_up(seconds time);
  /// Takes samples on an idle queue.
  void take(std::size_t count);
  /// Takes samples on an idle queue, in addition to any so far, until `rule` is content.
  void collect_idle(const stopping_rule& rule);
  /// Takes one train of samples behind a blocked queue. False if this work cannot be queued ahead, or is too long to
  /// gain from it, which takes an idle sample to tell.
  bool take_train();
  /// Takes samples for the row's own timer until `rule` is content: in trains if it can, and otherwise idle ones.
  void collect(const stopping_rule& rule);

  /// Runs units without a pause, and reads the device's energy meanwhile. Nothing for work that needs its cache
  /// flushed, which would take most of that energy. At least one sample must have been taken.
  std::optional<energy_report> sustain_load();

  /// What the unit of the last `check` took, with any compilation.
  [[nodiscard]] seconds checked_unit() const { return checked_unit_; }
  /// What the first unit took beyond the quickest: mostly compiling that the driver had put off.
  [[nodiscard]] seconds first_unit_excess() const { return first_unit_ - shortest_unit_.value_or(seconds()); }
  [[nodiscard]] const work& declared() const { return work_; }
  [[nodiscard]] sample_set samples() const { return {idle_.samples, queued_.samples}; }
  /// Each sample's time in seconds, by the row's own timer if the device probe trusts that.
  [[nodiscard]] const std::vector<double>& times() const { return (queued_.times.empty() ? idle_ : queued_).times; }
  /// The mean for an idle sample.
  [[nodiscard]] seconds cpu_time() const { return cpu_time_ / idle_.samples.size(); }

 private:
  struct series {
    std::vector<sample> samples;
    std::vector<double> times;
    seconds elapsed{};
  };

  void prepare(bool arm);
  void finish_all();
  sample run_unit();
  /// No sample if the block on the queue ended too early.
  std::vector<sample> run_train(std::size_t length, int attempt);
  load_batch run_batch();
  seconds add(series& to, sample taken) const;
  [[nodiscard]] bool arms_in_train() const { return work_.ahead == work::queueing::train && !flush_; }
  [[nodiscard]] std::size_t train_length() const;

  timing_tools& tools_;
  workload& subject_;
  work work_;
  std::optional<cache_flush> flush_;
  series idle_, queued_;
  /// Those that a unit uses, and how many commands it puts into them.
  std::vector<compute::command_queue> queues_;
  std::size_t commands_ = 0;
  seconds cpu_time_{};
  seconds first_unit_{};
  seconds checked_unit_{};
  seconds shortest_check_ = seconds::max();
  std::optional<seconds> shortest_unit_;
};

}  // namespace clgauge
