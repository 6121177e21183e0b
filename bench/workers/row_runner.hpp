// Takes rows through tuning, checking and sampling on one open device. Here exceptions become outcomes.
#pragma once

#include <set>

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/row_measurement.hpp"
#include "clgauge/tune/tuner.hpp"

namespace clgauge {

class row_runner {
 public:
  row_runner(workbench& bench, const device_traits& traits, const timing_loop& loop,
             const std::function<void(const std::string&)>& announce);

  void tell_of_searches(std::function<void(const trial_event&)> tell) { tuner_.tell = std::move(tell); }
  void use_compilers(std::function<seconds(const compile_request&)> ask) { ahead_.ask = std::move(ask); }

  row_outcome run(const row& subject, const row_request& request);

 private:
  void require_feasible(const row& subject) const;
  row_outcome attempt(const row& subject, const row_request& request);
  row_outcome attempt_twice(const row& subject, const row_request& request);
  row_outcome check(const row& subject, const row_request& request);
  row_outcome visit(const row& subject, const row_request& request);

  workbench& bench_;
  timing_tools tools_;
  std::function<void(const std::string&)> announce_;
  compile_ahead ahead_;
  tuner tuner_;
  /// It outlives an exception, since commands that use its memory may still be running.
  std::optional<row_measurement> visited_;
  /// For each row that has been visited, the keys of its buffers in the cache.
  std::map<std::string, std::set<std::string>> buffers_;
};

}  // namespace clgauge
