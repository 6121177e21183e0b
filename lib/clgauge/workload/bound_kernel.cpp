#include "clgauge/workload/bound_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/region.hpp"
#include "clgauge/device/signature.hpp"

namespace clgauge {
namespace {

std::string space_of(const argument& declared) {
  constexpr std::array spaces{"", "global", "constant", "local", "image"};
  return spaces.at(static_cast<std::size_t>(declared.kind));
}

std::string describe_parameter(const std::string& space, const std::string& type) {
  if (space == "image") return "an image";
  return space.empty() ? "a " + type : fmt::format("a {} pointer to {}", space, type);
}

/// Drivers compare only sizes, so they would take a float for a uint.
void check_signature(const kernel_file& file, const std::vector<kernel_parameter>& parameters) {
  if (parameters.size() != file.arguments.size()) {
    std::vector<std::string> names;
    names.reserve(parameters.size());
    for (const auto& parameter : parameters) names.push_back(parameter.name);
    throw input_error(fmt::format("{}: {} takes {} arguments ({}), but the file gives it {}", file.origin, file.entry,
                                  parameters.size(), fmt::join(names, ", "), file.arguments.size()));
  }
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const auto& parameter = parameters[at];
    const auto& declared = file.arguments[at];
    // A typedef is taken on trust. A buffer of floats may be read through a pointer to float4.
    const auto type = parse_type(parameter.type);
    const bool same_type =
        !type || (parameter.space.empty() ? *type == declared.type : type->scalar == declared.type.scalar);
    if (same_type && parameter.space == space_of(declared)) continue;
    const bool only_space = same_type && !parameter.space.empty() && declared.kind != argument_kind::value;
    throw input_error(fmt::format("{}: type: '{}' is {} here, but argument {} of {}, '{}', is {}{}", declared.origin,
                                  declared.name, describe_parameter(space_of(declared), name_of(declared.type)), at + 1,
                                  file.entry, parameter.name, describe_parameter(parameter.space, parameter.type),
                                  only_space ? fmt::format("; write: space = \"{}\"", parameter.space) : ""));
  }
}

}  // namespace

void require_features(const device_info& device, const kernel_file& file) {
  auto needed = file.features;
  for (const auto& declared : file.arguments) {
    if (declared.type.scalar == scalar_type::f64) needed.emplace_back("fp64");
    if (declared.kind == argument_kind::image) needed.emplace_back("images");
  }
  for (const auto& feature : needed) {
    if (std::ranges::count(device.features, feature) > 0) continue;
    if (feature == "int8_dot") throw unsupported("no cl_khr_integer_dot_product");
    throw unsupported((feature == "fp16" || feature == "fp64" ? "no cl_khr_" : "no ") + feature);
  }
}

std::string build_options(const kernel_file& file, const variant& chosen) {
  return macro_options(chosen) + file.options;
}

bound_kernel::bound_kernel(session& device, const kernel_file& file, const launch_plan& plan)
    : kernel_(find_kernel(device.program(file.source, build_options(file, plan.chosen)), file.entry, file.origin)),
      global_(plan.global),
      local_(plan.chosen.local),
      group_limit_(kernel_.get_work_group_info<std::size_t>(device.device(), CL_KERNEL_WORK_GROUP_SIZE)),
      past_limit_(plan.group_size() > group_limit_) {
  check_signature(file, parameters_of(kernel_));
  std::array<std::size_t, 3> required{};
  clGetKernelWorkGroupInfo(kernel_, device.device().id(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                           required.data(), nullptr);
  if (local_.empty() && required[0] > 0) local_.assign(required.begin(), required.begin() + std::ssize(global_));

  auto local_bytes = kernel_.get_work_group_info<cl_ulong>(device.device(), CL_KERNEL_LOCAL_MEM_SIZE);
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& planned = plan.arguments[at];
    const auto kind = file.arguments[at].kind;
    if (kind == argument_kind::value) kernel_.set_arg(at, planned.value.size(), planned.value.data());
    if (kind == argument_kind::local) {
      kernel_.set_arg(at, planned.bytes, nullptr);
      local_bytes += planned.bytes;
    }
    if (kind == argument_kind::constant) {
      const auto limit = device.device().get_info<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
      if (region::guarded(planned.bytes) > limit) cut_short_[at].first = planned.bytes;
      if (planned.bytes > limit)
        throw unsupported(fmt::format("{} takes {} bytes of constant memory; the device has {}",
                                      file.arguments[at].name, planned.bytes, limit));
    }
  }
  if (local_bytes > device.info().local_memory_bytes) {
    throw unsupported(fmt::format("the kernel takes {} bytes of local memory; the device has {}", local_bytes,
                                  device.info().local_memory_bytes));
  }
}

void bound_kernel::set_buffer(std::size_t argument, const device_region& memory) {
  const auto cut = cut_short_.find(argument);
  if (cut != cut_short_.end()) cut->second.second = memory.first(cut->second.first);
  kernel_.set_arg(argument, cut != cut_short_.end() ? cut->second.second : memory.buffer());
}

compute::event bound_kernel::enqueue(compute::command_queue& queue, const compute::wait_list& after) {
  // A group past the promised limit is tried all the same: NVIDIA promises 256 and runs 1024.
  try {
    return queue.enqueue_nd_range_kernel(kernel_, global_.size(), nullptr, global_.data(),
                                         local_.empty() ? nullptr : local_.data(), after);
  } catch (const compute::opencl_error& error) {
    const auto code = error.error_code();
    if (code != CL_INVALID_WORK_GROUP_SIZE && code != CL_INVALID_WORK_ITEM_SIZE &&
        (code != CL_OUT_OF_RESOURCES || !past_limit_))
      throw;
    throw unsupported(
        fmt::format("the device refuses work-groups of {} in a range of {}; its limit for this kernel is {} work-items",
                    fmt::join(local_, "x"), fmt::join(global_, "x"), group_limit_));
  }
}

}  // namespace clgauge
