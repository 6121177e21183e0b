// One thing to measure. A workload prepares its buffers, enqueues one unit of work, checks the result and declares
// what the unit amounts to. It never times itself: the sampler does that for all of them.
//
// A check is reset, arm, enqueue, check. A sample is arm, enqueue, confirm, of which only enqueue is timed.
// Short units are also enqueued while their queue is blocked, so that the host's submission is not in their events.
#pragma once

#include <boost/compute/event.hpp>
#include <map>
#include <string>
#include <vector>

#include "clgauge/base/check_report.hpp"
#include "clgauge/base/time.hpp"
#include "clgauge/base/variant.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// What one unit of work amounts to.
struct work {
  /// How far ahead of the device the host may enqueue.
  enum class queueing {
    none,  ///< `enqueue` waits for the device
    unit,  ///< one unit
    train  ///< many units, each as arm, enqueue and record, none of which waits; one `confirm` covers them all
  };

  enum class timing {
    events,       ///< from the first event's start to the last one's end, with as little of the host in it as can be
    queue_delay,  ///< from queued to start
    host,         ///< no event spans the work
    submission    ///< by events too, but the host's submission is what is being measured
  };

  double bytes = 0, flops = 0, ops = 0;
  timing timed_by = timing::events;
  /// Times are divided by `units`, and reported per `unit`: a batch of 256 launches is 256 of "launch".
  double units = 1;
  std::string unit;
  std::string label;
  std::string flop_type;  ///< "fp16", "fp32" or "fp64": the ceiling that `flops` can be held against
  /// The memory that a cache could keep from one unit to the next; 0 if the data crosses a link each time.
  std::size_t footprint = 0;
  bool cold = false;  ///< meaningless unless the cache is flushed first
  variant chosen;
  /// The bytes of each array that a kernel would need from the host, and of each that it would send back.
  std::vector<std::size_t> inputs, outputs;
  queueing ahead = queueing::unit;
  /// Set by clgauge's own workloads. Any other may be a library's call that returns only one of its events.
  bool traces_every_command = false;
  /// A unit may follow another without `arm`, and then does the same work.
  bool repeatable = false;
};

/// The commands of one unit of work. The unit is over when all of their events are.
class trace {
 public:
  struct command {
    compute::event event;
    std::string phase;
  };

  compute::event add(compute::event event, std::string phase = "") {
    commands_.push_back({event, std::move(phase)});
    return event;
  }

  /// Runs a blocking step that no event covers, as a phase of the unit.
  template <typename Step>
  void on_host(const std::string& phase, Step step) {
    const auto start = host_clock::now();
    step();
    host_phases_[phase] += since(start);
  }

  [[nodiscard]] const std::vector<command>& commands() const { return commands_; }
  [[nodiscard]] const std::map<std::string, seconds>& host_phases() const { return host_phases_; }

 private:
  std::vector<command> commands_;
  std::map<std::string, seconds> host_phases_;
};

class workload {
 public:
  workload() = default;
  workload(const workload&) = delete;
  workload& operator=(const workload&) = delete;
  virtual ~workload() = default;

  [[nodiscard]] virtual work declare() const = 0;
  /// Poisons all that the work should write, so that only the next unit can make the check pass.
  virtual void reset() = 0;
  /// Gets ready for a unit: restores what the last one used up, and spoils what `confirm` will look at.
  virtual void arm() = 0;
  virtual void enqueue(trace& commands) = 0;
  /// In a train: enqueues a reading of what `confirm` will look at, before the next unit overwrites it.
  virtual void record() {}
  /// A spot check that the unit ran. Throws wrong_result.
  virtual void confirm() = 0;
  /// The whole check. Throws wrong_result.
  virtual check_report check() = 0;
  /// The first `count` inputs and outputs of the last check, a line for each index.
  [[nodiscard]] virtual std::string show(std::size_t /*count*/) const { return {}; }
};

}  // namespace clgauge
