#include "clgauge/workload/resident_kernel.hpp"

#include <fmt/format.h>

namespace clgauge {

std::shared_ptr<device_memory> scratch_memory(workbench& bench, std::size_t slot, std::size_t bytes,
                                              const image_description* image) {
  if (image == nullptr) return bench.device_scratch(slot, bytes);
  return bench.cache.get<image_region>(fmt::format("image {} {}", slot, image->key()), 2 * bytes, [&] {
    return std::make_shared<image_region>(bench.device, *image, CL_MEM_READ_WRITE);
  });
}

resident_kernel::resident_kernel(workbench& bench, const kernel_instance& instance, std::size_t first_slot)
    : bench_(bench),
      instance_(instance),
      launches_(bench, instance.file, instance.plan),
      buffers_(instance.inputs.size()) {
  for (std::size_t at = 0; at < buffers_.size(); ++at) {
    const auto& declared = instance.file.arguments[at];
    const auto& planned = instance.plan.arguments[at];
    const auto* image = launches_.image_of(at);
    auto& held = buffers_[at];
    if (!planned.used) continue;
    if (declared.is_written()) {
      if (declared.is_read()) held.given = bench.on_device(*instance.inputs[at]);
      held.written = scratch_memory(bench, first_slot++, planned.bytes, image);
      launches_.set_memory(at, *held.written);
    } else if (image != nullptr) {
      // From a buffer, which other rows may have uploaded already.
      const auto pixels = bench.on_device(*instance.inputs[at]);
      held.image = bench.cache.get<image_region>(
          fmt::format("image of {} {}", image->key(), instance.inputs[at]->key), planned.bytes, [&] {
            auto made = std::make_shared<image_region>(bench.device, *image, CL_MEM_READ_ONLY);
            made->copy_from(*pixels);
            return made;
          });
      launches_.set_memory(at, *held.image);
    } else {
      held.given = bench.on_device(*instance.inputs[at]);
      launches_.set_memory(at, *held.given);
    }
  }
}

std::span<const std::byte> resident_kernel::initial(std::size_t argument) const {
  const auto& input = instance_.inputs[instance_.plan.arguments[argument].result];
  return input ? input->memory.bytes() : std::span<std::byte>();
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
      held.written->copy_from(*held.given);
    } else if (held.written && instance_.file.arguments[at].is_plain_scratch()) {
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
