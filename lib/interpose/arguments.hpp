// For a capture: what each kernel's arguments have been set to. OpenCL has no call that tells.
#pragma once

#include <vector>

#include "dispatch.hpp"

namespace clgauge::interpose {

struct argument {
  std::size_t size = 0;
  std::string value;  ///< empty for local memory
  /// What the value stands for, if it is one of these.
  cl_mem memory = nullptr;
  cl_sampler sampler = nullptr;
  const char* shared = nullptr;  ///< into shared virtual memory
  std::size_t shared_bytes = 0;  ///< from there to the end of its allocation; 0 if that is unknown
};

struct kernel_arguments {
  std::vector<argument> list;
  /// Its buffers hold pointers to further shared memory.
  bool indirect = false;
};

kernel_arguments arguments_of(cl_kernel kernel);

}  // namespace clgauge::interpose
