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

/// Every member but `fill` and the queued ones blocks until it is done.
class device_region final : public region {
 public:
  /// `host`, for the flags that take a host pointer, must have a guard zone too.
  device_region(session& owner, std::size_t size, cl_mem_flags flags = CL_MEM_READ_WRITE, std::byte* host = nullptr);
  /// With a margin of poison before the bytes, and another after their guard zone.
  struct with_margins {};
  device_region(session& owner, std::size_t size, with_margins);
  static constexpr std::size_t margin = std::size_t{64} * 1024;

  [[nodiscard]] const compute::buffer& buffer() const { return buffer_; }

  /// The first `bytes`, as a read-only buffer of their own.
  [[nodiscard]] compute::buffer first(std::size_t bytes) const;

  void check_guard(std::string_view name) const override;
  [[nodiscard]] digest contents_digest() const override;
  void scan(const visitor& visit) const override;
  void read(std::size_t offset, std::span<std::byte> into) const override;
  void write(std::size_t offset, std::span<const std::byte> from) override;
  void write_queued(std::size_t offset, std::span<const std::byte> from) override;
  std::span<const std::byte> read_queued(std::size_t offset, std::span<const std::byte> otherwise) const override;

 private:
  void fill(std::uint32_t pattern) override;

  session& owner_;
  compute::buffer whole_;  ///< with the margins; null without them
  compute::buffer buffer_;
};

}  // namespace clgauge
