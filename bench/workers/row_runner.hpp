// Takes rows through tuning, checking and sampling on one open device. Here exceptions become outcomes.
#pragma once

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/row_measurement.hpp"

namespace clgauge {

class row_runner {
 public:
  row_runner(workbench& bench, const device_traits& traits, const timing_loop& loop,
             const std::function<void(const std::string&)>& announce);

  row_outcome run(const row& subject, const row_request& request);

 private:
  void require_feasible(const row& subject) const;
  row_outcome attempt(const row& subject, const row_request& request);
  row_outcome check(const row& subject, const row_request& request);
  void open(const row& subject, const row_request& request);
  measurement advance(const row& subject, const row_request& request);

  workbench& bench_;
  device_traits traits_;
  const timing_loop& loop_;
  std::function<void(const std::string&)> announce_;
  tuner tuner_;
  std::optional<row_measurement> held_;
};

}  // namespace clgauge
