// Keeps arrays and buffers from one row to the next: making and first touching them costs more than most rows do.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <string>

namespace clgauge {

class buffer_cache {
 public:
  /// The item under `key`, made by `make` if it is not in the cache. A key always stands for the same type.
  template <typename T, typename Make>
  std::shared_ptr<T> get(const std::string& key, std::size_t bytes, Make make) {
    return std::static_pointer_cast<T>(find_or_make(key, bytes, [&]() -> std::shared_ptr<void> { return make(); }));
  }

  /// Before an item is made, idle ones are dropped, oldest first, until all would fit into `bytes`.
  void set_limit(std::size_t bytes) { limit_ = bytes; }

  [[nodiscard]] std::size_t held() const;
  void clear() { items_.clear(); }

 private:
  struct item {
    std::string key;
    std::size_t bytes;
    std::shared_ptr<void> object;
  };

  std::shared_ptr<void> find_or_make(const std::string& key, std::size_t bytes,
                                     const std::function<std::shared_ptr<void>()>& make);

  std::list<item> items_;  ///< the most recently used last
  std::size_t limit_ = 0;
};

}  // namespace clgauge
