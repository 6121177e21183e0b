// How long a device was at work, when its commands overlap and are not told in order. Its memory is bounded.
#pragma once

#include <cstdint>
#include <deque>

namespace clgauge {

class busy_time {
 public:
  /// A command that comes after this many later ones counts only from the oldest of those on.
  static constexpr std::size_t most_remembered = 1U << 17U;

  void add(std::uint64_t start, std::uint64_t end);

  /// From the first start to the last end.
  [[nodiscard]] std::uint64_t span() const { return stretches_.empty() ? 0 : stretches_.back().end - first_; }
  [[nodiscard]] std::uint64_t idle() const { return span() - busy_; }

 private:
  struct stretch {
    std::uint64_t start, end;
  };

  std::deque<stretch> stretches_;  ///< apart, and in order
  std::uint64_t first_ = UINT64_MAX, forgotten_ = 0, busy_ = 0;
};

}  // namespace clgauge
