#include "clgauge/device/region.hpp"

#include <fmt/format.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "clgauge/base/error.hpp"
#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/base/time.hpp"
#include "clgauge/platform/host.hpp"

namespace clgauge {
namespace {

constexpr std::size_t page = 4 * kibi;

std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  const auto alignment = bytes >= huge_page ? huge_page : page;
  bytes = round_up(bytes, alignment);
  auto* memory = static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
  if (memory == nullptr) throw std::bad_alloc();
  prefer_huge_pages({memory, bytes});
  return {memory, [](std::byte* unused) { std::free(unused); }};
}

/// Copies as much as non-temporal stores can, from the start, and returns how much that was.
std::size_t stream([[maybe_unused]] std::span<const std::byte> from, [[maybe_unused]] std::byte* to) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr auto step = sizeof(__m128i);
  if (reinterpret_cast<std::uintptr_t>(to) % step != 0) return 0;
  for (; done + step <= from.size(); done += step) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(&from[done])));
  }
  _mm_sfence();
#endif
  return done;
}

}  // namespace

std::size_t region::guarded(std::size_t size) { return round_up(size, fill_alignment) + page; }

// The first generation is arbitrary, so that recycled memory is unlikely to hold the right poison already.
region::region(std::size_t size, std::size_t capacity)
    : size_(size),
      capacity_(capacity),
      generation_(static_cast<std::uint32_t>(host_clock::now().time_since_epoch().count())) {}

std::uint32_t region::pattern() const {
  const auto signs = (generation_ & 1U) * 0x8000'8000U;
  return 0x7FF8'7E80U | signs | (generation_ & 3U) << 16U | (generation_ & 0x7FU);
}

bool region::looks_poisoned(std::span<const std::byte> element) {
  for (std::size_t at = 0; at + 1 < element.size(); at += 2) {
    const auto bits = std::to_integer<unsigned>(element[at]) | std::to_integer<unsigned>(element[at + 1]) << 8U;
    if ((bits & 0x7FFCU) != 0x7FF8U && (bits & 0x7F80U) != 0x7E80U) return false;
  }
  return true;
}

bool region::is_poison(std::size_t offset, std::span<const std::byte> element) const {
  const auto bytes = std::bit_cast<std::array<std::byte, 4>>(pattern());
  return std::ranges::all_of(element, [&](std::byte each) { return each == bytes[offset++ % bytes.size()]; });
}

std::vector<std::byte> region::poisoned_guard() const {
  const auto bytes = std::bit_cast<std::array<std::byte, 4>>(pattern());
  std::vector<std::byte> guard(capacity_ - size_);
  for (std::size_t at = 0; at < guard.size(); ++at) guard[at] = bytes[(size_ + at) % bytes.size()];
  return guard;
}

void region::poison() {
  ++generation_;
  fill(pattern());
}

void region::poison_guard() {
  ++generation_;
  if (capacity_ > size_) write(size_, poisoned_guard());
}

void region::assign(std::span<const std::byte> contents) {
  poison_guard();
  write(0, contents);
}

void region::check_guard(std::string_view name) const {
  if (capacity_ == size_) return;
  std::vector<std::byte> guard(capacity_ - size_);
  read(size_, guard);
  const auto damaged = std::ranges::mismatch(guard, poisoned_guard()).in1;
  if (damaged != guard.end()) {
    throw wrong_result(
        fmt::format("the guard zone after {} is damaged, from {} bytes past its end", name, damaged - guard.begin()));
  }
}

digest region::contents_digest() const {
  digest sum;
  scan([&](std::size_t offset, std::span<const std::byte> piece) { sum.add(offset, piece); });
  return sum;
}

host_region::host_region(std::size_t size) : host_region(size, allocate(guarded(size))) {}

host_region::host_region(std::size_t size, std::shared_ptr<std::byte> storage)
    : region(size, guarded(size)), storage_(std::move(storage)) {}

void host_region::read(std::size_t offset, std::span<std::byte> into) const {
  copy_bytes({data() + offset, into.size()}, into.data());
}

void host_region::write(std::size_t offset, std::span<const std::byte> from) { copy_bytes(from, data() + offset); }

void host_region::fill(std::uint32_t pattern) {
  auto* words = reinterpret_cast<std::uint32_t*>(data());
  parallel_for(capacity() / sizeof pattern, mebi / sizeof pattern,
               [&](std::size_t first, std::size_t last) { std::fill(words + first, words + last, pattern); });
}

void copy_bytes(std::span<const std::byte> from, std::byte* to) {
  parallel_for(from.size(), mebi, [&](std::size_t first, std::size_t last) {
    std::memcpy(to + first, from.data() + first, last - first);
  });
}

void copy_past_caches(std::span<const std::byte> from, std::byte* to) {
  parallel_for(from.size(), mebi, [&](std::size_t first, std::size_t last) {
    first += stream(from.subspan(first, last - first), to + first);
    std::memcpy(to + first, from.data() + first, last - first);
  });
}

}  // namespace clgauge
