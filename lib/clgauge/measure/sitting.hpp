// One row's stay in one worker: from its opening check, through its samples, to its closing check.
#pragma once

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/tune/tuner.hpp"

namespace clgauge {

class sitting {
 public:
  /// Makes the workload, and checks it.
  sitting(workbench& bench, const device_traits& traits, const timing_loop& loop, const row& subject,
          tuner::choice choice);

  [[nodiscard]] const variant& chosen() const { return choice_.chosen; }

  /// Samples until the request's stopping rule is content, and closes.
  measurement measure(const row_request& request);

  /// A few samples, after something else has had the device. Their figures count only once `close` has passed.
  measurement take_turn(seconds budget);
  /// The closing check, and the audit of all samples.
  measurement close();

 private:
  void check_a_sample();
  measurement conclude();

  workbench& bench_;
  const device_traits& traits_;
  const row& subject_;
  tuner::choice choice_;
  std::unique_ptr<workload> made_;
  sampler taker_;
  check_report report_;
};

}  // namespace clgauge
