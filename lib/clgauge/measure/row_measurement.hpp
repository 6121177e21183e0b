// One visit to a row: checks, samples and checks again one benchmark.
#pragma once

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/workload/row.hpp"

namespace clgauge {

class row_measurement {
 public:
  /// Makes the workload, and checks it.
  row_measurement(timing_tools& tools, const row& subject, const variant& chosen);

  /// Takes a visit's samples, or as many as the request's floors ask for, with the closing check and the audit.
  measurement measure(const row_request& request);
  /// The part of that under sustained load.
  [[nodiscard]] seconds load_time() const { return load_time_; }

 private:
  void check_a_sample();
  measurement conclude();

  timing_tools& tools_;
  const row& subject_;
  std::unique_ptr<workload> made_;
  sampler taker_;
  check_report report_;
  std::optional<energy_report> energy_;
  seconds load_time_{};
};

}  // namespace clgauge
