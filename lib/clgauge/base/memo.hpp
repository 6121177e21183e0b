// Answers that are worth keeping, and that one worker hands on to the next.
#pragma once

#include <map>
#include <string>
#include <utility>

namespace clgauge {

template <typename Value>
class memo {
 public:
  using entries = std::map<std::string, Value>;

  [[nodiscard]] const Value* find(const std::string& key) const {
    const auto found = all_.find(key);
    return found == all_.end() ? nullptr : &found->second;
  }

  const Value& add(const std::string& key, const Value& value) { return all_[key] = new_[key] = value; }

  /// Takes over what another process found.
  void adopt(const entries& found) { all_.insert(found.begin(), found.end()); }
  /// The entries that were added since the last call.
  entries take_new() { return std::exchange(new_, {}); }

 private:
  entries all_;
  entries new_;
};

}  // namespace clgauge
