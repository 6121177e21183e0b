#include "clgauge/device/buffer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

constexpr std::uint32_t margin_poison = 0x7FF9'7EA5U;

}  // namespace

void require_success(cl_int error) {
  if (error != CL_SUCCESS) throw compute::opencl_error(error);
}

mapping::mapping(compute::command_queue& queue, const compute::buffer& buffer, cl_map_flags flags, std::size_t bytes)
    : queue_(queue),
      buffer_(buffer),
      bytes_(static_cast<std::byte*>(queue.enqueue_map_buffer(buffer, flags, 0, bytes, mapped_)), bytes) {}

mapping::~mapping() {
  if (bytes_.empty()) return;
  clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), bytes_.data(), 0, nullptr, nullptr);
  clFinish(queue_.get());
}

compute::event mapping::unmap() { return queue_.enqueue_unmap_buffer(buffer_, std::exchange(bytes_, {}).data()); }

device_region::device_region(session& owner, std::size_t size, cl_mem_flags flags, std::byte* host)
    : mappable_memory(size, owner.guard_zones() ? guarded(size) : size),
      owner_(owner),
      buffer_(owner.context(), capacity(), flags, host) {}

device_region::device_region(session& owner, std::size_t size, with_margins)
    : mappable_memory(size, guarded(size)),
      owner_(owner),
      whole_(owner.context(), capacity() + 2 * margin),
      buffer_(whole_.create_subbuffer(CL_MEM_READ_WRITE, margin, capacity())) {
  for (const auto offset : {0UZ, margin + capacity()})
    owner.queue().enqueue_fill_buffer(whole_, &margin_poison, sizeof margin_poison, offset, margin);
}

std::pair<compute::buffer, std::size_t> device_region::storage() const {
  return whole_.get() != nullptr ? std::pair(whole_, margin) : std::pair(buffer_, 0UZ);
}

compute::buffer device_region::part(std::size_t offset, std::size_t bytes) const {
  auto [parent, start] = storage();
  return parent.create_subbuffer(0, start + offset, bytes);
}

compute::event device_region::upload(compute::command_queue& queue, const std::byte* from, bool blocking) {
  return blocking ? queue.enqueue_write_buffer(buffer_, 0, size(), from)
                  : queue.enqueue_write_buffer_async(buffer_, 0, size(), from);
}

compute::event device_region::download(compute::command_queue& queue, std::byte* into, bool blocking,
                                       const compute::wait_list& after) const {
  return blocking ? queue.enqueue_read_buffer(buffer_, 0, size(), into, after)
                  : queue.enqueue_read_buffer_async(buffer_, 0, size(), into, after);
}

void device_region::copy_from(const device_region& source) {
  owner_.queue().enqueue_copy_buffer(source.buffer(), buffer_, 0, 0, size());
}

std::byte* device_region::map(cl_map_flags flags, compute::event& mapped) {
  return static_cast<std::byte*>(owner_.queue().enqueue_map_buffer(buffer_, flags, 0, size(), mapped));
}

compute::event device_region::unmap(std::byte* mapped) { return owner_.queue().enqueue_unmap_buffer(buffer_, mapped); }

void device_region::check_guard(std::string_view name) const {
  region::check_guard(name);
  if (whole_.get() == nullptr) return;
  std::vector<std::uint32_t> words(margin / sizeof margin_poison);
  const auto damage = [&](std::size_t offset) {
    std::ranges::fill(words, 0);
    owner_.queue().enqueue_read_buffer(whole_, offset, margin, words.data());
    const auto first = std::ranges::find_if(words, [](std::uint32_t word) { return word != margin_poison; });
    return static_cast<std::size_t>(first - words.begin()) * sizeof margin_poison;
  };
  if (const auto at = damage(0); at < margin)
    throw wrong_result(
        fmt::format("the guard zone before {} is damaged, from {} bytes before its start", name, margin - at));
  if (const auto at = damage(margin + capacity()); at < margin) {
    throw wrong_result(
        fmt::format("the guard zone after {} is damaged, from {} bytes past its end", name, capacity() - size() + at));
  }
}

digest device_region::contents_digest() const {
  if (!owner_.uses_checksums || size() < 128 * kibi || size() > checksum::most_bytes) return region::contents_digest();
  const auto on_device = owner_.checksum_of(buffer_, size());
  std::vector<std::uint8_t> tail(size() % checksum::block_bytes);
  if (!tail.empty()) read(size() - tail.size(), std::as_writable_bytes(std::span(tail)));
  const auto key = fmt::format("{} {:x} {:x}", size(), fmt::join(on_device.lanes, " "), fmt::join(tail, " "));
  if (const auto* known = owner_.digests.find(key)) return *known;
  digest contents;
  checksum on_host;
  scan([&](std::size_t offset, std::span<const std::byte> piece) {
    contents.add(offset, piece);
    on_host.add(offset, piece);
  });
  // A device that gets the checksum wrong saves no time, and vouches for nothing.
  return on_host == on_device ? owner_.digests.add(key, contents) : contents;
}

// Shared memory is used where it lies. A separate memory is reached through pinned staging, since a driver's own
// path for pageable memory is several times slower.
void device_region::scan(const visitor& visit) const {
  if (owner_.info().unified_memory) {
    mapping whole(owner_.queue(), buffer_, CL_MAP_READ, size());
    visit(0, whole.bytes());
    whole.unmap();
    return;
  }
  // If it does not fit, one half of the staging is filled while the other is looked at.
  const auto staging = owner_.staging(size());
  const auto step = staging.size() < size() ? staging.size() / 2 : size();
  const auto piece_at = [&](std::size_t offset) {
    return staging.subspan(offset / step % 2 * step, std::min(step, size() - offset));
  };
  const auto fetch = [&](std::size_t offset) {
    const auto piece = piece_at(offset);
    // What an earlier reading left here must not pass for the result of one that the driver dropped.
    for (std::size_t at = 0; at < piece.size(); at += 4 * kibi) piece[at] = ~piece[at];
    owner_.queue().enqueue_read_buffer_async(buffer_, offset, piece.size(), piece.data());
    owner_.queue().flush();
  };
  fetch(0);
  for (std::size_t offset = 0; offset < size(); offset += step) {
    owner_.queue().finish();
    if (offset + step < size()) fetch(offset + step);
    visit(offset, piece_at(offset));
  }
}

void device_region::read(std::size_t offset, std::span<std::byte> into) const {
  owner_.queue().enqueue_read_buffer(buffer_, offset, into.size(), into.data());
}

void device_region::write(std::size_t offset, std::span<const std::byte> from) {
  auto& queue = owner_.queue();
  if (from.size() < mebi) {
    queue.enqueue_write_buffer(buffer_, offset, from.size(), from.data());
  } else if (owner_.info().unified_memory) {
    copy_bytes(from, mapping(queue, buffer_, CL_MAP_WRITE, offset + from.size()).bytes().data() + offset);
  } else {
    for (std::size_t done = 0; done < from.size();) {
      const auto piece = owner_.staging(from.size() - done);
      copy_bytes(from.subspan(done, piece.size()), piece.data());
      queue.enqueue_write_buffer(buffer_, offset + done, piece.size(), piece.data());
      done += piece.size();
    }
  }
}

void device_region::write_queued(std::size_t offset, std::span<const std::byte> from) {
  owner_.queue().enqueue_write_buffer_async(buffer_, offset, from.size(), from.data());
}

std::span<const std::byte> device_region::read_queued(std::size_t offset, std::span<const std::byte> otherwise) const {
  const auto slot = owner_.pinned_slot(otherwise.size());
  std::ranges::copy(otherwise.first(slot.size()), slot.begin());
  owner_.queue().enqueue_read_buffer_async(buffer_, offset, slot.size(), slot.data());
  return slot;
}

void device_region::fill(std::uint32_t pattern) {
  // Oclgrind would take all but the first piece of a fill for uninitialised, even once a kernel has written it.
  if (!owner_.guard_zones()) {
    const std::vector words(capacity() / sizeof pattern + 1, pattern);
    owner_.queue().enqueue_write_buffer(buffer_, 0, capacity(), words.data());
    return;
  }
  const auto whole = capacity() / fill_alignment * fill_alignment;
  std::array<std::uint32_t, fill_alignment / sizeof pattern> wide{};
  wide.fill(pattern);
  if (whole > 0) owner_.queue().enqueue_fill_buffer(buffer_, wide.data(), sizeof wide, 0, whole);
  if (const auto rest = capacity() - whole; rest > 0) write(whole, std::as_bytes(std::span(wide)).first(rest));
}

}  // namespace clgauge
