#include "layer.hpp"

#include <CL/cl_layer.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

namespace faults {
namespace {

cl_icd_dispatch driver;
cl_icd_dispatch own;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

const cl_icd_dispatch& next() { return driver; }

bool is(std::string_view fault) {
  static const auto chosen = [] {
    std::set<std::string, std::less<>> names;
    std::istringstream all(setting("FAULT"));
    for (std::string name; std::getline(all, name, '+');) names.insert(name);
    return names;
  }();
  return chosen.contains(fault);
}

bool fires(std::string_view fault, bool when) {
  if (!when || !is(fault)) return false;
  // Once in a process is enough, and keeps the file out of the samples.
  static std::set<std::string_view> logged;
  if (logged.insert(fault).second) std::ofstream(setting("FAULT_LOG"), std::ios::app) << fault << '\n';
  return true;
}

std::size_t times_fired() {
  std::ifstream log(setting("FAULT_LOG"));
  return static_cast<std::size_t>(std::count(std::istreambuf_iterator<char>(log), {}, '\n'));
}

std::string victim_name() { return setting("FAULT_KERNEL"); }

bool is_victim(cl_kernel kernel) {
  std::array<char, 256> name{};
  next().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return victim_name().empty() || victim_name() == name.data();
}

std::string source_of(cl_program program) {
  std::size_t length = 0;
  next().clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &length);
  std::string source(length, '\0');
  next().clGetProgramInfo(program, CL_PROGRAM_SOURCE, length, source.data(), nullptr);
  return source;
}

void crash() {
  // PoCL has a handler of its own, which would swallow the signal.
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
  std::abort();
}

void hang() {
  for (;;) pause();
}

}  // namespace faults

cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*size*/, void* param_value, size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  faults::answer(param_value, cl_layer_api_version{CL_LAYER_API_VERSION_100});
  faults::answer(param_value_size_ret, sizeof(cl_layer_api_version));
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  std::memcpy(&faults::driver, target_dispatch, *num_entries_ret * sizeof(void*));
  faults::own = faults::driver;
  faults::install_clock_faults(faults::own);
  faults::install_work_faults(faults::own);
  faults::install_device_faults(faults::own);
  faults::install_compiler_faults(faults::own);
  faults::install_device_profile(faults::own);
  *layer_dispatch_ret = &faults::own;
  return CL_SUCCESS;
}
