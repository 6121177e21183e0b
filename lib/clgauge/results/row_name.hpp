// The parts of a row's name.
#pragma once

#include <cstddef>
#include <string>

namespace clgauge {

struct row_name {
  std::string family;    ///< "kernel/mul/tuned"
  std::size_t size = 0;  ///< 0 if the name has none
  bool cold = false;

  /// From a name such as "kernel/mul/tuned/1024/cold".
  static row_name of(const std::string& name);
};

}  // namespace clgauge
