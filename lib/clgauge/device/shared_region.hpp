// Coarse-grained shared virtual memory as a region.
#pragma once

#include "clgauge/device/buffer.hpp"

namespace clgauge {

/// Every member but `fill` and the queued ones blocks until it is done.
class shared_region final : public mappable_memory {
 public:
  /// Throws unsupported if the device has no such memory.
  shared_region(session& owner, std::size_t size);
  ~shared_region() override;

  void pass_to(compute::kernel& kernel, std::size_t parameter, std::size_t first) const;
  [[nodiscard]] cl_mem handle() const override { return nullptr; }
  compute::event upload(compute::command_queue& queue, const std::byte* from, bool blocking) override;
  compute::event download(compute::command_queue& queue, std::byte* into, bool blocking,
                          const compute::wait_list& after) const override;
  void copy_from(const device_region& source) override;
  std::byte* map(cl_map_flags flags, compute::event& mapped) override;
  compute::event unmap(std::byte* mapped) override;

  void scan(const visitor& visit) const override;
  void read(std::size_t offset, std::span<std::byte> into) const override;
  void write(std::size_t offset, std::span<const std::byte> from) override;
  void write_queued(std::size_t offset, std::span<const std::byte> from) override;
  std::span<const std::byte> read_queued(std::size_t offset, std::span<const std::byte> otherwise) const override;
  void fill(std::uint32_t pattern) override;

 private:
  session& owner_;
  compute::command_queue& queue_;
  std::byte* address_ = nullptr;
};

}  // namespace clgauge
