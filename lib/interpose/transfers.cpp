// The commands that move data, and how many bytes each moves.
#include <tuple>

#include "hooks.hpp"
#include "queues.hpp"

namespace clgauge::interpose {
namespace {

using api = cl_icd_dispatch;

constexpr std::size_t none = SIZE_MAX;

/// `Size` is the place, after the queue, of the argument that gives the bytes or a region. `Image` is that of the image
/// whose pixels the region counts.
template <std::size_t Size, std::size_t Image, typename Arguments>
std::size_t bytes_of(const Arguments& arguments) {
  if constexpr (Size == none) {
    return 0;
  } else if constexpr (std::is_pointer_v<std::tuple_element_t<Size, Arguments>>) {
    const auto* region = std::get<Size>(arguments);
    std::size_t bytes = region != nullptr ? region[0] * region[1] * region[2] : 0;
    if constexpr (Image != none) {
      auto* image = std::get<Image>(arguments);
      bytes *= image != nullptr ? info<std::size_t, &api::clGetImageInfo>(image, CL_IMAGE_ELEMENT_SIZE) : 0;
    }
    return bytes;
  } else {
    return std::get<Size>(arguments);
  }
}

template <auto Entry, command_kind Kind, std::size_t Size, std::size_t Image = none>
void add(hook_table& table) {
  table.add<Entry>([](auto enqueue, cl_command_queue queue, auto... rest) {
    std::tuple arguments(rest...);
    const command_record record{.kind = Kind, .global = {bytes_of<Size, Image>(arguments)}};
    return timed(queue, record, std::get<cl_event*>(arguments), [&](cl_event* event) {
      std::get<cl_event*>(arguments) = event;
      return std::apply([&](auto... all) { return enqueue(queue, all...); }, arguments);
    });
  });
}

}  // namespace

void add_transfer_hooks(hook_table& table) {
  using enum command_kind;
  add<&api::clEnqueueWriteBuffer, write, 3>(table);
  add<&api::clEnqueueWriteBufferRect, write, 4>(table);
  add<&api::clEnqueueWriteImage, write, 3, 0>(table);
  add<&api::clEnqueueReadBuffer, read, 3>(table);
  add<&api::clEnqueueReadBufferRect, read, 4>(table);
  add<&api::clEnqueueReadImage, read, 3, 0>(table);
  add<&api::clEnqueueCopyBuffer, copy, 4>(table);
  add<&api::clEnqueueCopyBufferRect, copy, 4>(table);
  add<&api::clEnqueueCopyImage, copy, 4, 0>(table);
  add<&api::clEnqueueCopyImageToBuffer, copy, 3, 0>(table);
  add<&api::clEnqueueCopyBufferToImage, copy, 4, 1>(table);
  add<&api::clEnqueueSVMMemcpy, copy, 3>(table);
  add<&api::clEnqueueFillBuffer, fill, 4>(table);
  add<&api::clEnqueueFillImage, fill, 3, 0>(table);
  add<&api::clEnqueueSVMMemFill, fill, 3>(table);
  add<&api::clEnqueueMapBuffer, map, 4>(table);
  add<&api::clEnqueueMapImage, map, 4, 0>(table);
  add<&api::clEnqueueSVMMap, map, 3>(table);
  add<&api::clEnqueueUnmapMemObject, unmap, none>(table);
  add<&api::clEnqueueSVMUnmap, unmap, none>(table);
}

}  // namespace clgauge::interpose
