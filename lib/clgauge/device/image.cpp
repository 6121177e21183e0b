#include "clgauge/device/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

constexpr std::array<std::size_t, 3> corner{};

/// The queries for the most pixels along each axis.
std::vector<cl_device_info> limits_of(cl_mem_object_type type) {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH};
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    case CL_MEM_OBJECT_IMAGE2D:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    default:
      return {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH};
  }
}

}  // namespace

std::string image_description::key() const {
  return fmt::format("{} {} {} {}", type, format.image_channel_order, format.image_channel_data_type,
                     fmt::join(extent, "x"));
}

void image_description::require_support(const session& device, cl_mem_flags access, const std::string& name) const {
  const auto limits = limits_of(type);
  for (std::size_t axis = 0; axis < limits.size(); ++axis) {
    if (const auto most = device.device().get_info<std::size_t>(limits[axis]); extent.at(axis) > most)
      throw unsupported(
          fmt::format("{} has {} pixels along an axis; the device allows {}", name, extent.at(axis), most));
  }
  const compute::image_format wanted(format.image_channel_order, format.image_channel_data_type);
  if (!compute::image_object::is_supported_format(wanted, device.context(), type, access))
    throw unsupported(
        fmt::format("{} has a format that the device cannot {}", name, access == CL_MEM_READ_ONLY ? "read" : "write"));
}

image_region::image_region(session& owner, const image_description& described, cl_mem_flags flags, std::byte* host)
    : device_memory(described.bytes(), described.bytes()), owner_(owner), described_(described) {
  const auto& extent = described.extent;
  cl_image_desc shape{described.type, extent[0], extent[1], extent[2],
                      extent[described.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]};
  if (described.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    backing_ = compute::buffer(owner.context(), size(), flags, std::exchange(host, nullptr));
    flags &= CL_MEM_READ_ONLY | CL_MEM_READ_WRITE;
    shape.buffer = backing_.get();
  }
  cl_int error = CL_SUCCESS;
  image_ = compute::image_object(clCreateImage(owner.context(), flags, &described.format, &shape, host, &error), false);
  require_success(error);
}

compute::event image_region::upload(compute::command_queue& queue, const std::byte* from, bool blocking) {
  compute::event done;
  require_success(clEnqueueWriteImage(queue, handle(), blocking ? CL_TRUE : CL_FALSE, corner.data(),
                                      described_.extent.data(), 0, 0, from, 0, nullptr, &done.get()));
  return done;
}

compute::event image_region::download(compute::command_queue& queue, std::byte* into, bool blocking,
                                      const compute::wait_list& after) const {
  compute::event done;
  require_success(clEnqueueReadImage(queue, handle(), blocking ? CL_TRUE : CL_FALSE, corner.data(),
                                     described_.extent.data(), 0, 0, into, after.size(), after.get_event_ptr(),
                                     &done.get()));
  return done;
}

image_region::area image_region::area_of(std::size_t offset, std::size_t bytes) const {
  const auto& extent = described_.extent;
  const auto pixel = offset / described_.pixel_bytes;
  if ((offset + bytes - 1) / described_.pixel_bytes != pixel) return {0, corner, extent};
  return {pixel * described_.pixel_bytes,
          {pixel % extent[0], pixel / extent[0] % extent[1], pixel / extent[0] / extent[1]}};
}

device_region& image_region::mirror() const {
  if (!mirror_) mirror_ = std::make_unique<device_region>(owner_, size());
  return *mirror_;
}

device_region& image_region::fetched(std::size_t offset, std::size_t bytes) const {
  const auto part = area_of(offset, bytes);
  auto target = mirror().buffer();
  if (backing_.get() != nullptr) {
    owner_.queue().enqueue_copy_buffer(backing_, target, part.offset, part.offset,
                                       part.extent[0] * described_.pixel_bytes);
  } else {
    owner_.queue().enqueue_copy_image_to_buffer(image_, target, part.origin.data(), part.extent.data(), part.offset);
  }
  return mirror();
}

void image_region::send(const device_region& source, const area& part) {
  // PoCL 3.1 crashes if this copy is given a sub-buffer, or an image of a buffer.
  const auto [buffer, start] = source.storage();
  if (backing_.get() != nullptr) {
    owner_.queue().enqueue_copy_buffer(buffer, backing_, start + part.offset, part.offset,
                                       part.extent[0] * described_.pixel_bytes);
  } else {
    owner_.queue().enqueue_copy_buffer_to_image(buffer, image_, start + part.offset, part.origin.data(),
                                                part.extent.data());
  }
}

void image_region::copy_from(const device_region& source) { send(source, area_of(0, size())); }

void image_region::read(std::size_t offset, std::span<std::byte> into) const {
  fetched(offset, into.size()).read(offset, into);
}

void image_region::write(std::size_t offset, std::span<const std::byte> from) {
  write_queued(offset, from);
  owner_.queue().finish();
}

void image_region::write_queued(std::size_t offset, std::span<const std::byte> from) {
  fetched(offset, from.size()).write_queued(offset, from);
  send(mirror(), area_of(offset, from.size()));
}

std::span<const std::byte> image_region::read_queued(std::size_t offset, std::span<const std::byte> otherwise) const {
  return fetched(offset, otherwise.size()).read_queued(offset, otherwise);
}

void image_region::fill(std::uint32_t pattern) {
  mirror().fill(pattern);
  copy_from(mirror());
}

}  // namespace clgauge
