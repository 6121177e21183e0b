// Keeps arrays and buffers from one row to the next: making and first touching them costs more than most rows do.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <set>
#include <string>
#include <utility>

namespace clgauge {

class buffer_cache {
 public:
  /// The item under `key`, made by `make` if it is not in the cache. A key's first word always stands for the same
  /// type.
  template <typename T, typename Make>
  std::shared_ptr<T> get(const std::string& key, std::size_t bytes, Make make) {
    return std::static_pointer_cast<T>(find_or_make(key, bytes, [&]() -> std::shared_ptr<void> { return make(); }));
  }

  /// The same, but where the cache is full, `make` may be handed an idle item of that first word and size to reuse.
  /// Touching fresh memory for the first time takes longer than filling it.
  template <typename T, typename Make>
  std::shared_ptr<T> get_recycling(const std::string& key, std::size_t bytes, Make make) {
    const auto spare = std::static_pointer_cast<T>(take_spare_for(key, bytes));
    return get<T>(key, bytes, [&] { return make(spare); });
  }

  /// Before an item is made, idle ones are dropped until all would fit into `bytes`: large ones before small ones,
  /// which keep many rows ready for a visit, and otherwise the oldest first.
  void set_limit(std::size_t bytes) { limit_ = bytes; }

  [[nodiscard]] std::size_t held() const;
  /// The keys that were asked for since the last call.
  std::set<std::string> take_used_keys() { return std::exchange(used_, {}); }
  [[nodiscard]] bool has_all(const std::set<std::string>& keys) const;
  void keep_only(const std::set<std::string>& keys) {
    items_.remove_if([&](const item& each) { return !keys.contains(each.key); });
  }
  void clear() { items_.clear(); }

 private:
  struct item {
    std::string key;
    std::size_t bytes;
    std::shared_ptr<void> object;
  };

  std::shared_ptr<void> take_spare_for(const std::string& key, std::size_t bytes);
  std::shared_ptr<void> find_or_make(const std::string& key, std::size_t bytes,
                                     const std::function<std::shared_ptr<void>()>& make);

  std::list<item> items_;  ///< the most recently used last
  std::set<std::string> used_;
  std::size_t limit_ = 0;
};

}  // namespace clgauge
