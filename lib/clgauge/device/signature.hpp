// A compiled kernel's parameters, as its driver reports them.
#pragma once

#include <string>
#include <vector>

#include "clgauge/device/session.hpp"

namespace clgauge {

struct kernel_parameter {
  std::string name;
  std::string type;   ///< without its '*'; a typedef keeps its own name
  std::string space;  ///< "global", "constant", "local", "image", or empty for a value
  bool read_only = false;
};

std::vector<std::string> kernel_names(const compute::program& program);
/// Throws input_error, beginning with `origin`, if the program has no such kernel.
compute::kernel find_kernel(const compute::program& program, const std::string& entry, const std::string& origin);
std::vector<kernel_parameter> parameters_of(const compute::kernel& kernel);

}  // namespace clgauge
