// How a captured launch is written as a kernel file: the names, types and roles that its bytes are given.
#pragma once

#include "clgauge/capture/captured_launch.hpp"

namespace clgauge {

struct buffer_form {
  enum class role { input, output, unchecked };

  std::string name;
  std::string type = "void";
  std::size_t element = 1;  ///< its bytes
  role use = role::input;
  bool has_input = true;
  bool may_be_written = true;
  bool any_order = false;
  double tolerance = 0;  ///< absolute, in place of the usual bound
  std::string image_keys;
  std::string remark;
};

struct argument_form {
  std::string text;  ///< empty for memory
  std::string name;
};

/// By memory, and by argument.
struct launch_form {
  std::vector<buffer_form> buffers;
  std::vector<argument_form> arguments;
};

/// What can be said without the kernel's signature. Throws std::runtime_error for an image that no kernel file can
/// have.
launch_form untyped_form(const captured_launch& launch);

std::string kernel_file_text(const captured_launch& launch, const launch_form& form);

}  // namespace clgauge
