// An open device: its context, its profiling queues and the programs built for it.
#pragma once

#include <boost/compute/command_queue.hpp>
#include <boost/compute/kernel.hpp>
#include <boost/compute/program.hpp>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/memo.hpp"
#include "clgauge/base/time.hpp"
#include "clgauge/device/checksum.hpp"
#include "clgauge/device/program_build.hpp"

namespace clgauge {

class session {
 public:
  /// Without guard zones, a sanitizer sees an overrun for itself.
  explicit session(const compute::device& device, bool guard_zones = true);

  [[nodiscard]] const device_info& info() const { return info_; }
  [[nodiscard]] const compute::device& device() const { return device_; }
  [[nodiscard]] const compute::context& context() const { return context_; }
  [[nodiscard]] bool guard_zones() const { return guard_zones_; }

  /// In-order queues. All work goes to the first, unless it is meant to overlap.
  compute::command_queue& queue(std::size_t index = 0);
  void finish();

  /// Keeps the last few hundred programs, so that each source is built once with each set of options. Throws
  /// build_error.
  compute::program program(const std::string& source, const std::string& options);
  /// What all builds so far took.
  [[nodiscard]] seconds build_time() const { return build_time_; }

  /// Page-locked host memory, which a device reads and writes directly. It must not outlive the session.
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes);
  /// Pinned memory to pass data through, valid until the next call; shorter than `wanted` if that is large.
  std::span<std::byte> staging(std::size_t wanted);
  /// A few pinned bytes for a queued read, which a driver would otherwise wait for. The last 256 slots stay valid.
  std::span<std::byte> pinned_slot(std::size_t bytes);

  checksum checksum_of(const compute::buffer& buffer, std::size_t bytes);

  /// Whether the device's checksum is quicker than reading a large buffer back.
  bool uses_checksums = false;
  /// The digests of buffers that were read back, by the checksum on which the device and the host agreed.
  memo<digest> digests;

 private:
  compute::device device_;
  device_info info_;
  bool guard_zones_;
  compute::context context_;
  std::map<std::size_t, compute::command_queue> queues_;
  std::map<std::string, compute::program> programs_;
  std::deque<std::string> program_order_;
  seconds build_time_{};
  std::shared_ptr<std::byte> staging_;
  std::size_t staging_bytes_ = 0;
  std::shared_ptr<std::byte> slots_;
  std::size_t slots_used_ = 0;
  std::optional<checksum_kernel> checksum_kernel_;
};

}  // namespace clgauge
