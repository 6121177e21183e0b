// A 128-bit fingerprint of bytes, computed at the speed of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace clgauge {

struct digest {
  /// Pieces must begin at multiples of this. The digest then does not depend on how the bytes were cut up.
  static constexpr std::size_t piece_alignment = 256UZ * 1024;

  void add(std::size_t offset, std::span<const std::byte> piece);
  [[nodiscard]] std::string hex() const;
  bool operator==(const digest&) const = default;

  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

/// The digest of a text, in hexadecimal.
std::string fingerprint(std::string_view text);

}  // namespace clgauge
