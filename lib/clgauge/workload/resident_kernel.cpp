#include "clgauge/workload/resident_kernel.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

std::shared_ptr<compute::image2d> image_of(workbench& bench, const host_input& source, const planned_argument& sized) {
  const auto height = sized.elements / 4 / sized.width;
  const auto& device = bench.device.device();
  const compute::image_format format(CL_RGBA, CL_FLOAT);
  if (sized.width > device.get_info<std::size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH) ||
      height > device.get_info<std::size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT) ||
      !compute::image2d::is_supported_format(format, bench.device.context(), CL_MEM_READ_ONLY)) {
    throw unsupported(fmt::format("no RGBA float image of {}x{} pixels", sized.width, height));
  }
  return bench.supplies.get<compute::image2d>(fmt::format("image {} {}", sized.width, source.key), sized.bytes, [&] {
    return std::make_shared<compute::image2d>(bench.device.context(), sized.width, height, format,
                                              CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, source.memory.data());
  });
}

}  // namespace

resident_kernel::resident_kernel(workbench& bench, const problem& task, std::size_t first_slot)
    : bench_(bench), task_(task), kernel_(bench.device, task.file, task.plan), buffers_(task.inputs.size()) {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const auto& declared = task.file.arguments[at];
    auto& held = buffers_[at];
    if (declared.kind == argument_kind::image) {
      held.image = image_of(bench, *task.inputs[at], task.plan.arguments[at]);
      kernel_.set_memory(at, *held.image);
    } else if (declared.in_device_memory()) {
      if (declared.is_read()) held.given = bench.on_device(*task.inputs[at]);
      if (declared.is_written()) held.written = bench.device_scratch(first_slot++, task.plan.arguments[at].bytes);
      kernel_.set_memory(at, (held.written ? held.written : held.given)->buffer());
    }
  }
}

void resident_kernel::poison_outputs() {
  for (auto& held : buffers_) {
    if (held.written) held.written->poison();
  }
}

void resident_kernel::restore() {
  for (auto& held : buffers_) {
    if (held.given && held.written)
      bench_.device.queue().enqueue_copy_buffer(held.given->buffer(), held.written->buffer(), 0, 0, held.given->size());
  }
}

void resident_kernel::check_surroundings() const {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const auto& declared = task_.file.arguments[at];
    const auto& held = buffers_[at];
    if (held.written) {
      held.written->check_guard(declared.name);
    } else if (held.given) {
      check_unchanged(declared.name, declared.type, *held.given, *task_.inputs[at]);
    }
  }
}

}  // namespace clgauge
