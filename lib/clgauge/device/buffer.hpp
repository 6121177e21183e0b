// A device buffer as a region, so that it is poisoned, guarded and checked like host memory.
#pragma once

#include "clgauge/device/region.hpp"
#include "clgauge/device/session.hpp"

namespace clgauge {

/// A buffer that is mapped for as long as this lives.
class mapping {
 public:
  mapping(compute::command_queue& queue, const compute::buffer& buffer, cl_map_flags flags, std::size_t bytes);
  mapping(const mapping&) = delete;
  mapping& operator=(const mapping&) = delete;
  ~mapping();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  [[nodiscard]] const compute::event& mapped() const { return mapped_; }
  /// Ends the mapping early, without waiting.
  compute::event unmap();

 private:
  compute::command_queue& queue_;
  const compute::buffer& buffer_;
  compute::event mapped_;
  std::span<std::byte> bytes_;
};

class device_region;

/// What a kernel can be given: a buffer or an image.
class device_memory : public region {
 public:
  using region::region;

  [[nodiscard]] virtual cl_mem handle() const = 0;
  /// All of it, by the one command that a program would use.
  virtual compute::event upload(compute::command_queue& queue, const std::byte* from, bool blocking) = 0;
  virtual compute::event download(compute::command_queue& queue, std::byte* into, bool blocking,
                                  const compute::wait_list& after) const = 0;
  /// Queued.
  virtual void copy_from(const device_region& source) = 0;
};

/// Memory that the host can work in too.
class mappable_memory : public device_memory {
 public:
  using device_memory::device_memory;

  /// All of it. Returns once the host may use it.
  virtual std::byte* map(cl_map_flags flags, compute::event& mapped) = 0;
  virtual compute::event unmap(std::byte* mapped) = 0;
};

/// Throws what Boost.Compute would for a call that it has no wrapper for.
void require_success(cl_int error);

/// Every member but `fill` and the queued ones blocks until it is done.
class device_region final : public mappable_memory {
 public:
  /// `host`, for the flags that take a host pointer, must have a guard zone too.
  device_region(session& owner, std::size_t size, cl_mem_flags flags = CL_MEM_READ_WRITE, std::byte* host = nullptr);
  /// With a margin of poison before the bytes, and another after their guard zone.
  struct with_margins {};
  device_region(session& owner, std::size_t size, with_margins);
  static constexpr std::size_t margin = 64UZ * 1024;

  [[nodiscard]] const compute::buffer& buffer() const { return buffer_; }

  /// The buffer that is no sub-buffer, and where the bytes begin in it.
  [[nodiscard]] std::pair<compute::buffer, std::size_t> storage() const;
  /// Those bytes as a buffer of their own.
  [[nodiscard]] compute::buffer part(std::size_t offset, std::size_t bytes) const;

  [[nodiscard]] cl_mem handle() const override { return buffer_.get(); }
  compute::event upload(compute::command_queue& queue, const std::byte* from, bool blocking) override;
  compute::event download(compute::command_queue& queue, std::byte* into, bool blocking,
                          const compute::wait_list& after) const override;
  void copy_from(const device_region& source) override;
  std::byte* map(cl_map_flags flags, compute::event& mapped) override;
  compute::event unmap(std::byte* mapped) override;

  void check_guard(std::string_view name) const override;
  [[nodiscard]] digest contents_digest() const override;
  void scan(const visitor& visit) const override;
  void read(std::size_t offset, std::span<std::byte> into) const override;
  void write(std::size_t offset, std::span<const std::byte> from) override;
  void write_queued(std::size_t offset, std::span<const std::byte> from) override;
  std::span<const std::byte> read_queued(std::size_t offset, std::span<const std::byte> otherwise) const override;
  void fill(std::uint32_t pattern) override;

 private:
  session& owner_;
  compute::buffer whole_;  ///< with the margins; null without them
  compute::buffer buffer_;
};

}  // namespace clgauge
