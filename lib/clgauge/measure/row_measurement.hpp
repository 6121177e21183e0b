// Checks, samples and checks again one benchmark.
#pragma once

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/tune/tuner.hpp"

namespace clgauge {

class row_measurement {
 public:
  /// Makes the workload, and checks it.
  row_measurement(workbench& bench, const device_traits& traits, const timing_loop& loop, const row& subject,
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
