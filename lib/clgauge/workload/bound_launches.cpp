#include "clgauge/workload/bound_launches.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "clgauge/base/error.hpp"
#include "clgauge/device/shared_region.hpp"
#include "clgauge/workload/signature_check.hpp"

namespace clgauge {

void require_features(const device_info& device, const kernel_file& file) {
  auto needed = file.features;
  for (const auto& declared : file.arguments) {
    if (declared.type.scalar == scalar_type::f64) needed.emplace_back("fp64");
    if (declared.kind == argument_kind::image) needed.emplace_back("images");
  }
  for (const auto& feature : needed) {
    if (std::ranges::contains(device.features, feature)) continue;
    if (feature == "int8_dot") throw unsupported("no cl_khr_integer_dot_product with OpenCL 3.0");
    throw unsupported((feature == "fp16" || feature == "fp64" ? "no cl_khr_" : "no ") + feature);
  }
}

bound_launches::bound_launches(workbench& bench, const kernel_file& file, const launch_plan& plan) {
  const auto program = bench.device.program(file.source, macro_options(plan.chosen) + file.options);
  std::map<std::string, std::vector<kernel_parameter>> signatures;
  for (const auto& planned : plan.launches) {
    const auto& entry = planned.step->entry;
    // Each launch has a kernel object of its own, so that no argument is set while the clock runs.
    const auto kernel = signatures.contains(entry) ? compute::kernel(program, entry)
                                                   : find_kernel(program, entry, planned.step->origin);
    if (!signatures.contains(entry))
      signatures[entry] =
          has_signature(kernel) ? parameters_of(kernel) : assumed_parameters(plan, planned, kernel.arity());
    add_launch(bench, file, plan, planned, kernel, signatures[entry]);
  }
  for (std::size_t at = 0; at < plan.arguments.size(); ++at) {
    if (!plan.arguments[at].used || !plan.arguments[at].grid || images_.contains(at)) continue;
    throw input_error(
        fmt::format("{}: no launch gets the image '{}'", file.arguments[at].origin, file.arguments[at].name));
  }
}

void bound_launches::add_launch(workbench& bench, const kernel_file& file, const launch_plan& plan,
                                const planned_launch& planned, const compute::kernel& kernel,
                                const std::vector<kernel_parameter>& parameters) {
  const auto& device = bench.device;
  const auto limit = kernel.get_work_group_info<std::size_t>(device.device(), CL_KERNEL_WORK_GROUP_SIZE);
  auto& made = launches_.emplace_back(launch{kernel, planned.step->entry, planned.global, planned.offset, planned.local,
                                             limit, planned.group_size() > limit});
  const signature_check signature(bench, file, plan.size(), planned, parameters);
  std::array<std::size_t, 3> required{};
  clGetKernelWorkGroupInfo(kernel, device.device().id(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                           required.data(), nullptr);
  if (made.local.empty() && required[0] > 0)
    made.local.assign(required.begin(), required.begin() + std::ssize(made.global));

  auto local_bytes = kernel.get_work_group_info<cl_ulong>(device.device(), CL_KERNEL_LOCAL_MEM_SIZE);
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    const auto& passed = planned.arguments[at];
    const auto kind = passed.declared->kind;
    if (passed.buffer) {
      const auto& whole = plan.arguments[*passed.buffer];
      if (whole.grid) {
        const auto image = signature.image(at, *whole.grid);
        if (images_.try_emplace(*passed.buffer, image).first->second.type != image.type)
          throw input_error(
              fmt::format("{}: '{}' is passed as images of two types", planned.step->origin, passed.declared->name));
      }
      add_buffer(device, passed, whole, parameters[at].space == "constant", {kernel, at});
    } else if (kind == argument_kind::local) {
      made.kernel.set_arg(at, signature.local_bytes(at), nullptr);
      local_bytes += signature.local_bytes(at);
    } else if (kind == argument_kind::global) {
      made.kernel.set_arg(at, sizeof(cl_mem), nullptr);
    } else if (parameters[at].space == "sampler" && passed.declared->value_bytes.empty()) {
      set_sampler(device, made.kernel, at, passed);
    } else {
      const auto bytes = signature.value(at);
      made.kernel.set_arg(at, bytes.size(), bytes.data());
    }
  }
  if (local_bytes > device.info().local_memory_bytes) {
    throw unsupported(fmt::format("{} takes {} bytes of local memory; the device has {}", made.entry, local_bytes,
                                  device.info().local_memory_bytes));
  }
}

void bound_launches::add_buffer(const session& device, const passed_argument& passed, const planned_argument& whole,
                                bool constant, use made) {
  const auto& name = passed.declared->name;
  made.first = passed.first;
  made.length = passed.length < whole.bytes ? passed.length : 0;
  if (constant) {
    const auto limit = device.device().get_info<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    if (passed.length > limit)
      throw unsupported(
          fmt::format("{} takes {} bytes of constant memory; the device has {}", name, passed.length, limit));
    // Its guard zone would take it past the limit.
    if (region::guarded(passed.length) > limit) made.length = passed.length;
  }
  if (const auto alignment = device.device().get_info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
      made.first % alignment != 0)
    throw unsupported(
        fmt::format("a part of {} begins at byte {}; the device needs a multiple of {}", name, made.first, alignment));
  uses_.emplace(passed.buffer.value(), std::move(made));
}

void bound_launches::set_sampler(const session& device, compute::kernel& kernel, std::size_t at,
                                 const passed_argument& passed) {
  const bool single = passed.value.size() == 1 && passed.value[0].second.size() == 1;
  const double flags = single ? passed.value[0].second[0] : -1;
  const auto state = sampler_state::of(flags);
  if (!state) throw input_error(fmt::format("{}: {}", passed.declared->origin, sampler_advice));
  const auto address = CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(state->address);
  const auto made = samplers_.try_emplace(flags, device.context(), state->normalized, address,
                                          state->linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
  kernel.set_arg(at, made.first->second);
}

const image_description* bound_launches::image_of(std::size_t buffer) const {
  return images_.contains(buffer) ? &images_.at(buffer) : nullptr;
}

void bound_launches::set_memory(std::size_t buffer, const device_memory& memory) {
  std::map<std::pair<std::size_t, std::size_t>, compute::buffer> parts;
  for (auto [each, end] = uses_.equal_range(buffer); each != end; ++each) {
    auto& [kernel, parameter, first, length, part] = each->second;
    if (const auto* shared = dynamic_cast<const shared_region*>(&memory)) {
      shared->pass_to(kernel, parameter, first);
      continue;
    }
    if (length > 0) {
      if (!parts.contains({first, length}))
        parts[{first, length}] = dynamic_cast<const device_region&>(memory).part(first, length);
      part = parts[{first, length}];
    }
    kernel.set_arg(parameter, length > 0 ? part.get() : memory.handle());
  }
}

std::size_t bound_launches::group_limit() const {
  return std::ranges::min(launches_, {}, &launch::group_limit).group_limit;
}

compute::event bound_launches::enqueue(compute::command_queue& queue, trace& commands, const std::string& phase,
                                       const compute::wait_list& after) {
  compute::event last;
  const auto or_null = [](const std::vector<std::size_t>& extents) {
    return extents.empty() ? nullptr : extents.data();
  };
  for (const auto& each : launches_) {
    // A group past the promised limit is tried all the same: NVIDIA promises 256 and runs 1024.
    try {
      last = queue.enqueue_nd_range_kernel(each.kernel, each.global.size(), or_null(each.offset), each.global.data(),
                                           or_null(each.local), last.get() == nullptr ? after : compute::wait_list());
    } catch (const compute::opencl_error& error) {
      const auto code = error.error_code();
      if (code != CL_INVALID_WORK_GROUP_SIZE && code != CL_INVALID_WORK_ITEM_SIZE &&
          (code != CL_OUT_OF_RESOURCES || !each.past_limit))
        throw;
      throw unsupported(
          fmt::format("the device refuses work-groups of {} in a range of {}; its limit for {} is {} work-items",
                      fmt::join(each.local, "x"), fmt::join(each.global, "x"), each.entry, each.group_limit));
    }
    commands.add(last, phase.empty() && launches_.size() > 1 ? each.entry : phase);
  }
  return last;
}

}  // namespace clgauge
