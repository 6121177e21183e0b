// The folder of a capture's data, in which equal contents are one file.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

namespace clgauge {

class data_store {
 public:
  /// A file's path from the capture's folder. The file is removed with the last copy of this, until `keep`.
  using handle = std::shared_ptr<const std::string>;

  data_store(std::filesystem::path capture, std::size_t limit) : capture_(std::move(capture)), limit_(limit) {}
  data_store(const data_store&) = delete;
  data_store& operator=(const data_store&) = delete;

  /// Throws std::runtime_error past the limit, or if the disk would then have no room for the kernel files.
  handle add(std::string_view contents);
  /// Throws the same if that many bytes would be too many for an empty store.
  void require_below_limit(std::size_t bytes) const;
  void keep() { kept_ = true; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::filesystem::path capture_;
  std::size_t limit_, bytes_ = 0;
  bool kept_ = false;
  std::map<std::string, std::weak_ptr<const std::string>> files_;
};

}  // namespace clgauge
