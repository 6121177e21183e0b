// Remembers outputs that passed, so that a reference is computed once and not for every variant and round.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "clgauge/base/check_report.hpp"
#include "clgauge/device/region.hpp"

namespace clgauge {

class verified_outputs {
 public:
  using entries = std::map<std::string, check_report>;

  /// `question` must spell out all that `compare` depends on, other than the output. An output that has the same
  /// bits as one that passed for the same question passes too; any other goes to `compare`.
  check_report check(const std::string& question, const region& output, const std::function<check_report()>& compare);

  /// Takes over what another process found.
  void adopt(const entries& passed) { passed_.insert(passed.begin(), passed.end()); }
  /// The entries that were made since the last call.
  entries take_new() { return std::exchange(new_, {}); }

 private:
  entries passed_;
  entries new_;
};

}  // namespace clgauge
