// Evidence that each timed unit of work really ran. A whole check after each would leave little time to measure, so
// one element is spoilt before the unit, and must have been rewritten after it.
#pragma once

#include <string>
#include <vector>

#include "clgauge/verify/compare.hpp"

namespace clgauge {

class spot_check {
 public:
  spot_check() = default;
  /// Watches a few elements of `memory`, which has just passed its check. An output that is computed in place has
  /// its `initial` contents put back before each unit, and needs no spoiling.
  spot_check(std::string name, const clgauge::record& element, region& memory, std::span<const std::byte> initial = {});

  /// Not if the work is in place and changes nothing.
  [[nodiscard]] bool watches() const { return !probes_.empty(); }

  /// Neither of these waits for the device, so a train of units can be queued with them.
  void spoil();
  /// Queues a reading of the element that the last unit should have rewritten.
  void record();
  /// Throws wrong_result if an element is as it was before its unit, or poison. It looks at all readings since the last
  /// call, whose queue must have finished; if there are none, it takes one now.
  void confirm();

 private:
  struct probe {
    std::size_t offset;
    std::vector<std::byte> before;
    bool was_a_number = false;  ///< so that poison there shows that an earlier launch of the unit was left out
  };

  struct reading {
    std::size_t probe;
    std::span<const std::byte> after;
  };

  std::string name_;
  region* memory_ = nullptr;
  bool in_place_ = false;
  std::vector<probe> probes_;
  std::vector<reading> readings_;
  std::size_t turn_ = 0;
};

}  // namespace clgauge
