// What a passed check looked at.
#pragma once

#include <algorithm>
#include <cstddef>

namespace clgauge {

struct check_report {
  std::size_t elements = 0;
  double max_error = 0;  ///< the largest absolute difference from the reference

  check_report& operator+=(const check_report& other) {
    elements += other.elements;
    max_error = std::max(max_error, other.max_error);
    return *this;
  }
};

}  // namespace clgauge
