#include "clgauge/workload/workbench.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/shared_region.hpp"
#include "clgauge/platform/host.hpp"
#include "clgauge/verify/compare.hpp"

namespace clgauge {
namespace {

/// Room for the arrays of the largest default size beside those of all smaller ones. A card's buffers mostly lie in
/// its own memory and are slow to allocate, so it may keep all of a default run's.
std::size_t usual_cache_bytes(const device_info& device) {
  if (device.unified_memory) return std::min(700 * mebi, device.memory_bytes / 2);
  return std::min({8 * gibi, device.memory_bytes / 2, free_host_memory() / 4});
}

std::shared_ptr<device_region> lasting_buffer(const workbench& bench, std::size_t bytes) {
  auto& device = bench.device;
  const bool margins = bench.own_kernels && device.guard_zones() &&
                       region::guarded(bytes) + 2 * device_region::margin <= device.info().max_allocation_bytes;
  auto made = margins ? std::make_shared<device_region>(device, bytes, device_region::with_margins{})
                      : std::make_shared<device_region>(device, bytes);
  if (device.info().is_cpu() && bytes >= 4 * mebi)
    fault_in(mapping(device.queue(), made->buffer(), CL_MAP_WRITE_INVALIDATE_REGION, bytes).bytes());
  return made;
}

void require_room(std::size_t needed, std::size_t available, std::string_view what, std::string_view limit) {
  if (needed <= available) return;
  const auto bytes = [](std::size_t count) {
    return fmt::format("{} ({} bytes)", format_bytes(static_cast<double>(count)), count);
  };
  throw unsupported(fmt::format("{} {}; {} {}", what, bytes(needed), limit, bytes(available)));
}

}  // namespace

workbench::workbench(session& opened) : device(opened), usual_cache_bytes_(usual_cache_bytes(opened.info())) {}

void workbench::reserve(const memory_need& need) {
  const auto& info = device.info();
  std::size_t on_device = 0;
  for (const auto bytes : need.device_buffers) {
    require_room(region::guarded(bytes), info.max_allocation_bytes, "a buffer with its guard zone takes",
                 "the device allocates at most");
    on_device += region::guarded(bytes);
  }
  require_room(on_device, info.memory_bytes, "the buffers take", "the device has");
  // Drivers accept allocations far beyond the memory there is; the system then kills whoever touches them.
  const auto on_host = need.host_bytes + (info.unified_memory ? on_device : 0);
  const auto usable = [&] { return free_host_memory() / 10 * 9; };
  if (on_host > 16 * mebi && on_host > usable()) {
    cache.clear();
    require_room(on_host, usable(), "the host's arrays take", "its usable free memory is");
  }
  reserved_buffers_ = need.device_buffers;
  reserved_ = on_device + need.host_bytes;
  reserve_more(0);
}

void workbench::reserve_more(std::size_t bytes) { cache.set_limit(std::max(reserved_ + bytes, usual_cache_bytes_)); }

bool workbench::lacks_reserved_room() {
  const auto can_have = [this](const std::vector<std::size_t>& sizes) {
    try {
      std::list<device_region> buffers;
      for (const auto bytes : sizes) buffers.emplace_back(device, bytes).poison();
      device.finish();
      return true;
    } catch (const compute::opencl_error&) {
      return false;
    }
  };
  cache.clear();
  return can_have({1}) && !can_have(reserved_buffers_);
}

std::shared_ptr<host_input> workbench::input(const std::string& key, std::size_t bytes,
                                             const std::function<void(std::span<std::byte>)>& make) {
  return cache.get_recycling<host_input>("input " + key, bytes, [&](const auto& spare) {
    auto made = spare ? spare : std::make_shared<host_input>(key, bytes);
    made->key = key;
    make(made->memory.bytes());
    made->memory.poison_guard();
    made->contents = made->memory.contents_digest();
    progress();
    return made;
  });
}

std::shared_ptr<device_region> workbench::on_device(const host_input& source) {
  return cache.get_recycling<device_region>("device copy " + source.key, source.memory.size(), [&](const auto& spare) {
    auto made = spare ? spare : lasting_buffer(*this, source.memory.size());
    made->assign(source.memory.bytes());
    progress();
    return made;
  });
}

std::shared_ptr<device_region> workbench::device_scratch(std::size_t slot, std::size_t bytes) {
  return cache.get_recycling<device_region>(fmt::format("device {} {}", slot, bytes), bytes, [&](const auto& spare) {
    return spare ? spare : lasting_buffer(*this, bytes);
  });
}

std::shared_ptr<mappable_memory> workbench::host_side_scratch(std::size_t slot, std::size_t bytes) {
  return cache.get<device_region>(fmt::format("host-side {} {}", slot, bytes), bytes, [&] {
    return std::make_shared<device_region>(device, bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
  });
}

std::shared_ptr<mappable_memory> workbench::shared_scratch(std::size_t slot, std::size_t bytes) {
  return cache.get<shared_region>(fmt::format("shared {} {}", slot, bytes), bytes,
                                  [&] { return std::make_shared<shared_region>(device, bytes); });
}

std::shared_ptr<host_region> workbench::host_scratch(std::size_t slot, std::size_t bytes, bool pinned) {
  return cache.get<host_region>(fmt::format("{} {} {}", pinned ? "pinned" : "host", slot, bytes), bytes, [&] {
    return pinned ? std::make_shared<host_region>(bytes, device.allocate_pinned(region::guarded(bytes)))
                  : std::make_shared<host_region>(bytes);
  });
}

// A card that has to pull freshly written lines out of the host's caches gets as little as a quarter of the link's
// rate.
void workbench::load_for_link(std::span<const std::byte> from, std::byte* to) const {
  (device.info().unified_memory ? copy_bytes : copy_past_caches)(from, to);
}

void check_unchanged(const std::string& name, value_type type, const region& memory, const host_input& source) {
  if (memory.contents_digest() != source.contents) {
    const auto changed = fmt::format("the input {} was changed", name);
    try {
      compare_bits({name, type, memory}, source.memory.bytes());
    } catch (const wrong_result& where) {
      throw wrong_result(fmt::format("{}: {}", changed, where.what()));
    }
    // The device worked on the host's own array, so nothing is left to compare with.
    throw wrong_result(changed);
  }
  memory.check_guard(name);
}

}  // namespace clgauge
