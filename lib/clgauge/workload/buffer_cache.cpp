#include "clgauge/workload/buffer_cache.hpp"

#include <algorithm>

#include "clgauge/platform/host.hpp"

namespace clgauge {

std::size_t buffer_cache::held() const {
  std::size_t total = 0;
  for (const auto& each : items_) total += each.bytes;
  return total;
}

std::shared_ptr<void> buffer_cache::find_or_make(const std::string& key, std::size_t bytes,
                                                 const std::function<std::shared_ptr<void>()>& make) {
  if (const auto found = std::ranges::find(items_, key, &item::key); found != items_.end()) {
    items_.splice(items_.end(), items_, found);
    return found->object;
  }
  const auto before = items_.size();
  auto total = held() + bytes;
  for (auto each = items_.begin(); each != items_.end() && total > limit_;) {
    const bool idle = each->object.use_count() == 1 && each->bytes > 0;
    if (idle) total -= each->bytes;
    each = idle ? items_.erase(each) : std::next(each);
  }
  // The allocator would keep middling buffers for itself, beyond any limit.
  if (items_.size() < before) release_freed_memory();
  auto object = make();
  items_.push_back({key, bytes, object});
  return object;
}

}  // namespace clgauge
