// A run of bytes followed by a guard zone, on the host or on a device. Checks are written once, against this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "clgauge/base/digest.hpp"

namespace clgauge {

class region {
 public:
  using visitor = std::function<void(std::size_t offset, std::span<const std::byte> piece)>;

  /// `size` bytes and their guard zone.
  static std::size_t guarded(std::size_t size);

  region(std::size_t size, std::size_t capacity);
  region(const region&) = delete;
  region& operator=(const region&) = delete;
  virtual ~region() = default;

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Fills the bytes and the guard zone with a pattern that is NaN in every floating type. Each byte of it differs
  /// from the last time, so an unwritten integer cannot pass twice, and the guard zone proves that the fill happened.
  void poison();
  void poison_guard();
  void assign(std::span<const std::byte> contents);

  /// Whether a floating NaN is some region's poison, which no device makes by itself.
  static bool looks_poisoned(std::span<const std::byte> element);
  /// Whether an element that was read from `offset` is this region's latest poison.
  [[nodiscard]] bool is_poison(std::size_t offset, std::span<const std::byte> element) const;

  /// Throws wrong_result if the guard zone does not hold the latest poison.
  virtual void check_guard(std::string_view name) const;
  [[nodiscard]] virtual digest contents_digest() const;

  /// Shows the bytes to `visit` in order, in pieces that begin at multiples of digest::piece_alignment.
  virtual void scan(const visitor& visit) const = 0;
  virtual void read(std::size_t offset, std::span<std::byte> into) const = 0;
  virtual void write(std::size_t offset, std::span<const std::byte> from) = 0;

  /// Like `write`, but in the order of the device's first queue, without waiting. `from` must last until then.
  virtual void write_queued(std::size_t offset, std::span<const std::byte> from) = 0;
  /// Where an element will stand once that queue has finished. Should the driver drop the read, it is `otherwise`.
  virtual std::span<const std::byte> read_queued(std::size_t offset, std::span<const std::byte> otherwise) const = 0;

 protected:
  /// A guarded capacity is a multiple of this.
  static constexpr std::size_t fill_alignment = 64;

  /// Repeats `pattern` to the end of the guard zone.
  virtual void fill(std::uint32_t pattern) = 0;

 private:
  [[nodiscard]] std::uint32_t pattern() const;
  [[nodiscard]] std::vector<std::byte> poisoned_guard() const;

  std::size_t size_;
  std::size_t capacity_;
  std::uint32_t generation_;
};

class host_region final : public region {
 public:
  /// Pageable memory, aligned to a page.
  explicit host_region(std::size_t size);
  /// Memory that someone else allocated, of guarded(size) bytes.
  host_region(std::size_t size, std::shared_ptr<std::byte> storage);

  [[nodiscard]] std::byte* data() const { return storage_.get(); }
  [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size()}; }

  void scan(const visitor& visit) const override { visit(0, bytes()); }
  void read(std::size_t offset, std::span<std::byte> into) const override;
  void write(std::size_t offset, std::span<const std::byte> from) override;
  void write_queued(std::size_t offset, std::span<const std::byte> from) override { write(offset, from); }
  std::span<const std::byte> read_queued(std::size_t offset, std::span<const std::byte> otherwise) const override {
    return {data() + offset, otherwise.size()};
  }

 private:
  void fill(std::uint32_t pattern) override;

  std::shared_ptr<std::byte> storage_;
};

/// memcpy on all cores.
void copy_bytes(std::span<const std::byte> from, std::byte* to);
/// The same, but on x86 the copy ends in memory and in no cache.
void copy_past_caches(std::span<const std::byte> from, std::byte* to);

}  // namespace clgauge
