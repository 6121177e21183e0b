// An image as a region, so that it is poisoned and checked like a buffer. It has no guard zone.
#pragma once

#include <array>
#include <boost/compute/image/image_object.hpp>

#include "clgauge/device/buffer.hpp"

namespace clgauge {

struct image_description {
  cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
  cl_image_format format{};
  std::array<std::size_t, 3> extent{1, 1, 1};  ///< as the calls that copy it count
  std::size_t pixel_bytes = 0;

  [[nodiscard]] std::size_t bytes() const { return extent[0] * extent[1] * extent[2] * pixel_bytes; }
  /// Equal for equal descriptions.
  [[nodiscard]] std::string key() const;
  /// Throws unsupported, beginning with `name`, if the device lacks the format or the size.
  void require_support(const session& device, cl_mem_flags access, const std::string& name) const;
};

class image_region final : public device_memory {
 public:
  image_region(session& owner, const image_description& described, cl_mem_flags flags, std::byte* host = nullptr);

  [[nodiscard]] cl_mem handle() const override { return image_.get(); }
  compute::event upload(compute::command_queue& queue, const std::byte* from, bool blocking) override;
  compute::event download(compute::command_queue& queue, std::byte* into, bool blocking,
                          const compute::wait_list& after) const override;
  void copy_from(const device_region& source) override;

  [[nodiscard]] digest contents_digest() const override { return fetched(0, size()).contents_digest(); }
  void scan(const visitor& visit) const override { fetched(0, size()).scan(visit); }
  void read(std::size_t offset, std::span<std::byte> into) const override;
  void write(std::size_t offset, std::span<const std::byte> from) override;
  void write_queued(std::size_t offset, std::span<const std::byte> from) override;
  std::span<const std::byte> read_queued(std::size_t offset, std::span<const std::byte> otherwise) const override;

 private:
  /// The one pixel that holds those bytes, or else all.
  struct area {
    std::size_t offset = 0;
    std::array<std::size_t, 3> origin{}, extent{1, 1, 1};
  };

  void fill(std::uint32_t pattern) override;
  [[nodiscard]] area area_of(std::size_t offset, std::size_t bytes) const;
  /// A buffer through which the pixels are reached. It is made when it is first needed.
  device_region& mirror() const;
  device_region& fetched(std::size_t offset, std::size_t bytes) const;
  void send(const device_region& source, const area& part);

  session& owner_;
  image_description described_;
  compute::buffer backing_;  ///< of an image1d_buffer_t
  compute::image_object image_;
  mutable std::unique_ptr<device_region> mirror_;
};

}  // namespace clgauge
