// A compiled kernel's parameters, as its driver reports them.
#pragma once

#include <string>
#include <vector>

#include "clgauge/device/session.hpp"

namespace clgauge {

struct kernel_parameter {
  std::string name;
  std::string type;   ///< without its '*'; a typedef keeps its own name; empty if it is unknown
  std::string space;  ///< "global", "constant", "local", "image", "sampler", or empty for a value
  bool read_only = false;
  /// Of an image; 0 for one that no kernel file can pass, and so for a pipe or a queue.
  cl_mem_object_type image_type = 0;

  [[nodiscard]] bool is_pointer() const { return space == "global" || space == "constant" || space == "local"; }
  [[nodiscard]] bool can_be_passed() const { return space != "image" || image_type != 0; }
};

std::vector<std::string> kernel_names(const compute::program& program);
/// Throws input_error, beginning with `origin`, if the program has no such kernel.
compute::kernel find_kernel(const compute::program& program, const std::string& entry, const std::string& origin);
/// A kernel from a binary may have none.
bool has_signature(const compute::kernel& kernel);
std::vector<kernel_parameter> parameters_of(const compute::kernel& kernel);

}  // namespace clgauge
