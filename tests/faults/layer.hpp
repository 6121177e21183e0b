// An OpenCL layer that injects faults in front of a real driver. It is loaded through OPENCL_LAYERS.
//   FAULT         the fault's name, or several with + between them
//   FAULT_KERNEL  if set, a fault of launches and builds touches only this kernel
//   FAULT_LOG     a file that gets a line whenever the fault fires, since a layer that is missing is ignored silently
#pragma once

#include <CL/cl_icd.h>

#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

namespace faults {

/// The driver behind this layer.
const cl_icd_dispatch& next();

bool is(std::string_view fault);
/// If `fault` is one to inject and `when` holds: logs that it fired, and returns true.
bool fires(std::string_view fault, bool when = true);
/// How often any process has logged the fault.
std::size_t times_fired();

bool is_victim(cl_kernel kernel);
std::string victim_name();

std::string source_of(cl_program program);

[[noreturn]] void crash();
[[noreturn]] void hang();

/// Replaces the answer to a query.
template <typename T>
void answer(void* value, const T& with) {
  if (value != nullptr) std::memcpy(value, &with, sizeof with);
}

void install_clock_faults(cl_icd_dispatch& table);
void install_work_faults(cl_icd_dispatch& table);
void install_device_faults(cl_icd_dispatch& table);
void install_compiler_faults(cl_icd_dispatch& table);
void install_device_profile(cl_icd_dispatch& table);

}  // namespace faults
