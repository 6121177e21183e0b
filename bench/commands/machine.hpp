// The host, as a result file describes it.
#pragma once

#include <string>

#include "clgauge/base/time.hpp"
#include "clgauge/results/model.hpp"

namespace clgauge::cli {

host_info describe_host();

/// The time now in UTC, as strftime would write it.
std::string utc_now(const char* format);

/// Measures how busy other programs keep the machine, from its construction on.
class load_meter {
 public:
  load_meter();

  [[nodiscard]] seconds elapsed() const { return since(start_); }
  /// In cores. Workers count as this program once they have ended.
  [[nodiscard]] double other_load() const;

 private:
  host_clock::time_point start_ = host_clock::now();
  seconds others_at_start_;
};

}  // namespace clgauge::cli
