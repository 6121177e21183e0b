// Holds an output to a reference that is only a list of values, and so says nothing of how each one was computed.
#pragma once

#include <vector>

#include "clgauge/verify/compare.hpp"

namespace clgauge {

struct listed_reference {
  std::span<const std::byte> values;
  std::optional<tolerance> allowed;
  std::string origin;
  array_table inputs;  ///< only for the message
  bool any_order = false;
  /// For each element, how much further it may be off. It is asked for only if some element needs that.
  std::function<std::span<const double>()> slack;
  tolerance conversion;  ///< what storing adds, to the output and to the list alike
};

/// Unless a tolerance is set, integers must be equal. A floating element must be within `listed_roundoff` of its own
/// size plus `operand_size`, and its slack. In a list that rises or falls steadily, `operand_size` adds at most half a
/// step.
check_report compare_listed(const output_array& output, const listed_reference& reference);

/// 256 roundings, or 8 for half.
double listed_roundoff(scalar_type type);

/// The size of what the small elements are left over from. Where cancellation makes them small, a share p of all
/// elements lies below p times that size. Where they simply span many powers of ten, far more do, and the size that
/// this gives is as small as they are. It is never above the median, so no outlier can raise it.
double operand_size(array_view values);

}  // namespace clgauge
