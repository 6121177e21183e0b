#include "clgauge/device/checksum.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "clgauge/base/embedded.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/vectorised.hpp"
#include "clgauge/device/session.hpp"

namespace clgauge {
namespace {

constexpr std::size_t blocks_in_a_slice = 16384;

/// As kernels/internal/checksum.cl does it.
[[gnu::always_inline]] inline checksum sum_blocks(const std::byte* blocks, std::uint32_t first, std::size_t count) {
  std::uint32_t sum_x = 0, sum_y = 0, sum_z = 0, sum_w = 0;
  for (std::size_t at = 0; at < count; ++at) {
    const auto word = [&](std::size_t lane) {
      std::uint32_t value = 0;
      std::memcpy(&value, blocks + at * checksum::block_bytes + lane * sizeof value, sizeof value);
      return value;
    };
    auto x = word(0), y = word(1), z = word(2), w = word(3);
    const auto index = first + static_cast<std::uint32_t>(at);
    for (std::uint32_t round = 0; round < 7; ++round) {
      const auto of_z = std::uint64_t{0xCD9E8D57U} * z;
      const auto of_x = std::uint64_t{0xD2511F53U} * x;
      x = static_cast<std::uint32_t>(of_z >> 32U) ^ y ^ (index + round * 0x9E3779B9U);
      y = static_cast<std::uint32_t>(of_z);
      z = static_cast<std::uint32_t>(of_x >> 32U) ^ w ^ (round * 0xBB67AE85U);
      w = static_cast<std::uint32_t>(of_x);
    }
    sum_x += x;
    sum_y += y;
    sum_z += z;
    sum_w += w;
  }
  return {{sum_x, sum_y, sum_z, sum_w}};
}

}  // namespace

void checksum::add(std::size_t offset, std::span<const std::byte> piece) {
  std::mutex adding;
  parallel_for(piece.size() / block_bytes, blocks_in_a_slice, [&](std::size_t first, std::size_t last) {
    const auto slice = vectorised([=, blocks = piece.data() + first * block_bytes] {
      return sum_blocks(blocks, static_cast<std::uint32_t>(offset / block_bytes + first), last - first);
    });
    const std::scoped_lock lock(adding);
    std::ranges::transform(lanes, slice.lanes, lanes.begin(), std::plus());
  });
}

checksum_kernel::checksum_kernel(session& device)
    : device_(device),
      kernel_(device.program(std::string(embedded_files().at("kernels/internal/checksum.cl")), ""), "checksum"),
      total_(device.context(), sizeof(checksum)),
      group_(std::min<std::size_t>(
          256, kernel_.get_work_group_info<std::size_t>(device.device(), CL_KERNEL_WORK_GROUP_SIZE))) {
  kernel_.set_arg(2, total_);
}

checksum checksum_kernel::of(const compute::buffer& buffer, std::size_t bytes) {
  const auto blocks = bytes / checksum::block_bytes;
  const auto groups = std::clamp<std::size_t>(blocks / group_ / 8, 1, 8 * device_.info().compute_units);
  kernel_.set_arg(0, buffer);
  kernel_.set_arg(1, static_cast<cl_uint>(blocks));
  // The sum starts from a new random value each time, so that an earlier result cannot pass for this one.
  std::ranges::generate(salt_.lanes, std::ref(random_));
  checksum sum;
  auto& queue = device_.queue();
  queue.enqueue_write_buffer_async(total_, 0, sizeof salt_, &salt_);
  queue.enqueue_1d_range_kernel(kernel_, 0, groups * group_, group_);
  queue.enqueue_read_buffer(total_, 0, sizeof sum, &sum);
  std::ranges::transform(sum.lanes, salt_.lanes, sum.lanes.begin(), std::minus());
  return sum;
}

}  // namespace clgauge
