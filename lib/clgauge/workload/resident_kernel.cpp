#include "clgauge/workload/resident_kernel.hpp"

#include <fmt/format.h>

#include <array>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

std::shared_ptr<compute::image2d> image_of(workbench& bench, const host_input& source, scalar_type type,
                                           const planned_argument& sized) {
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> extent{sized.width, sized.elements / 4 / sized.width, 1};
  const auto& device = bench.device.device();
  const compute::image_format format(CL_RGBA, type == scalar_type::f32 ? CL_FLOAT : CL_UNSIGNED_INT32);
  if (extent[0] > device.get_info<std::size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH) ||
      extent[1] > device.get_info<std::size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT) ||
      !compute::image2d::is_supported_format(format, bench.device.context(), CL_MEM_READ_ONLY)) {
    throw unsupported(fmt::format("no RGBA {} image of {}x{} pixels", name_of(type), extent[0], extent[1]));
  }
  // From a buffer, which other rows may have uploaded already.
  const auto pixels = bench.on_device(source);
  return bench.cache.get<compute::image2d>(fmt::format("image {} {}", sized.width, source.key), sized.bytes, [&] {
    auto made =
        std::make_shared<compute::image2d>(bench.device.context(), extent[0], extent[1], format, CL_MEM_READ_ONLY);
    bench.device.queue().enqueue_copy_buffer_to_image(pixels->buffer(), *made, 0, origin.data(), extent.data());
    return made;
  });
}

}  // namespace

resident_kernel::resident_kernel(workbench& bench, const kernel_instance& instance, std::size_t first_slot)
    : bench_(bench),
      instance_(instance),
      kernel_(bench.device, instance.file, instance.plan),
      buffers_(instance.inputs.size()) {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const auto& declared = instance.file.arguments[at];
    auto& held = buffers_[at];
    if (declared.kind == argument_kind::image) {
      held.image = image_of(bench, *instance.inputs[at], declared.type.scalar, instance.plan.arguments[at]);
      kernel_.set_image(at, *held.image);
    } else if (declared.in_device_memory()) {
      if (declared.is_read()) held.given = bench.on_device(*instance.inputs[at]);
      if (declared.is_written()) held.written = bench.device_scratch(first_slot++, instance.plan.arguments[at].bytes);
      kernel_.set_buffer(at, *(held.written ? held.written : held.given));
    }
  }
}

void resident_kernel::poison_outputs() {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    // Scratch gets its poison from `restore`. Twice a launch, it would meet only every other pattern.
    if (buffers_[at].written && !instance_.file.arguments[at].is_plain_scratch()) buffers_[at].written->poison();
  }
}

void resident_kernel::restore() {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const auto& held = buffers_[at];
    if (held.given && held.written) {
      bench_.device.queue().enqueue_copy_buffer(held.given->buffer(), held.written->buffer(), 0, 0, held.given->size());
    } else if (instance_.file.arguments[at].is_plain_scratch()) {
      held.written->poison();
    }
  }
}

void resident_kernel::check_surroundings() const {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const auto& declared = instance_.file.arguments[at];
    const auto& held = buffers_[at];
    if (held.written) {
      held.written->check_guard(declared.name);
    } else if (held.given) {
      check_unchanged(declared.name, declared.type, *held.given, *instance_.inputs[at]);
    }
  }
}

}  // namespace clgauge
