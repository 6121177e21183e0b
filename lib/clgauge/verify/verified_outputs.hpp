// Remembers outputs that passed, so that a reference is computed once and not for every variant and round.
#pragma once

#include <functional>
#include <string>

#include "clgauge/base/check_report.hpp"
#include "clgauge/base/memo.hpp"
#include "clgauge/device/region.hpp"

namespace clgauge {

class verified_outputs : public memo<check_report> {
 public:
  /// `question` must spell out all that `compare` depends on, other than the output. An output that has the same
  /// bits as one that passed for the same question passes too; any other goes to `compare`.
  check_report check(const std::string& question, const region& output, const std::function<check_report()>& compare);
};

}  // namespace clgauge
