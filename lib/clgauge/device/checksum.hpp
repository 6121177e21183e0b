// A 128-bit checksum that a device and the host can each compute. A buffer that has been read back once is recognised
// by it later, which takes a hundredth of the time on a card.
#pragma once

#include <array>
#include <boost/compute/buffer.hpp>
#include <boost/compute/kernel.hpp>
#include <cstdint>
#include <random>
#include <span>

namespace clgauge {

class session;

struct checksum {
  static constexpr std::size_t block_bytes = 16;
  /// Block indices must fit 32 bits, with room for a stride.
  static constexpr std::size_t most_bytes = block_bytes << 31U;

  /// Adds the whole blocks of a piece that begins at a block's boundary.
  void add(std::size_t offset, std::span<const std::byte> piece);
  bool operator==(const checksum&) const = default;

  std::array<std::uint32_t, 4> lanes{};
};

class checksum_kernel {
 public:
  explicit checksum_kernel(session& device);

  /// Of the whole blocks in the first `bytes`. If the driver drops any step, the result is a random one.
  checksum of(const boost::compute::buffer& buffer, std::size_t bytes);

 private:
  session& device_;
  boost::compute::kernel kernel_;
  boost::compute::buffer total_;
  std::size_t group_;
  checksum salt_;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace clgauge
