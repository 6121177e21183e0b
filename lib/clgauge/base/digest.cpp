#include "clgauge/base/digest.hpp"

#include <fmt/format.h>
#include <xxhash.h>
#ifdef CLGAUGE_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>
#endif

#include <array>
#include <mutex>

#include "clgauge/base/parallel.hpp"

namespace clgauge {

void digest::add(std::size_t offset, std::span<const std::byte> piece) {
  std::mutex adding;
  parallel_for(piece.size(), piece_alignment, [&](std::size_t first, std::size_t last) {
    const auto slice = XXH3_128bits(piece.data() + first, last - first);
    // Hashing the position in makes the sum depend on the order of the slices, but not on which finishes first.
    const std::array<std::uint64_t, 3> placed{slice.low64, slice.high64, offset + first};
    const auto hash = XXH3_128bits(placed.data(), sizeof placed);
    const std::scoped_lock lock(adding);
    low += hash.low64;
    high += hash.high64;
  });
}

std::string digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

std::string fingerprint(std::string_view text) {
  digest sum;
  sum.add(0, std::as_bytes(std::span(text)));
  return sum.hex();
}

}  // namespace clgauge
