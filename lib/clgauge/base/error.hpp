// The exceptions that stand for an outcome. Any other exception means that the row, or the command, failed.
#pragma once

#include <stdexcept>

namespace clgauge {

/// An option or a file is at fault, and the user can mend it.
struct input_error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// This device cannot do the work.
struct unsupported : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The work ran and its result is not the right one.
struct wrong_result : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace clgauge
