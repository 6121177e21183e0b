// Every trial of a run's searches, a line of JSON for each, written as it ends. A later search goes on from them.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>

#include "clgauge/results/model.hpp"
#include "clgauge/workload/row.hpp"

namespace clgauge {

class tuning_journal {
 public:
  /// Creates the file if there is none. Throws input_error if it is no journal, or cannot be written.
  explicit tuning_journal(const std::filesystem::path& path);

  /// Those of this row, with this kernel file and source, on this device and driver.
  [[nodiscard]] std::vector<tuning_report::trial> trials(const row& subject, const device_info& device) const;
  /// If the file takes no more, that is logged once and the search goes on.
  void add(const row& subject, const device_info& device, const tuning_report::trial& ended);

 private:
  std::filesystem::path path_;
  std::map<std::string, std::vector<tuning_report::trial>> stored_;  ///< by search
  std::ofstream file_;
};

}  // namespace clgauge
