#include "clgauge/workload/buffer_cache.hpp"

#include <algorithm>

#include "clgauge/platform/host.hpp"

namespace clgauge {
namespace {

constexpr std::size_t largest_small_item = 16 * mebi;

}  // namespace

bool buffer_cache::has_all(const std::set<std::string>& keys) const {
  return std::ranges::count_if(items_, [&](const item& each) { return keys.contains(each.key); }) == std::ssize(keys);
}

std::size_t buffer_cache::held() const {
  std::size_t total = 0;
  for (const auto& each : items_) total += each.bytes;
  return total;
}

std::shared_ptr<void> buffer_cache::take_spare_for(const std::string& key, std::size_t bytes) {
  if (bytes <= largest_small_item || held() + bytes <= limit_ || has_all({key})) return nullptr;
  const auto kind = key.substr(0, key.find(' ') + 1);
  const auto spare = std::ranges::find_if(items_, [&](const item& each) {
    return each.bytes == bytes && each.object.use_count() == 1 && each.key.starts_with(kind);
  });
  if (spare == items_.end()) return nullptr;
  auto object = std::move(spare->object);
  items_.erase(spare);
  return object;
}

std::shared_ptr<void> buffer_cache::find_or_make(const std::string& key, std::size_t bytes,
                                                 const std::function<std::shared_ptr<void>()>& make) {
  used_.insert(key);
  if (const auto found = std::ranges::find(items_, key, &item::key); found != items_.end()) {
    items_.splice(items_.end(), items_, found);
    return found->object;
  }
  const auto before = items_.size();
  auto total = held() + bytes;
  for (const auto spared : {largest_small_item, 0UZ}) {
    for (auto each = items_.begin(); each != items_.end() && total > limit_;) {
      const bool idle = each->object.use_count() == 1 && each->bytes > spared;
      if (idle) total -= each->bytes;
      each = idle ? items_.erase(each) : std::next(each);
    }
  }
  // The allocator would keep middling buffers for itself, beyond any limit.
  if (items_.size() < before) release_freed_memory();
  auto object = make();
  items_.push_back({key, bytes, object});
  return object;
}

}  // namespace clgauge
