// Reads the members of a zip archive, which is what an .npz file is.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct zip;

namespace clgauge {

/// Every member throws input_error.
class zip_archive {
 public:
  explicit zip_archive(const std::filesystem::path& path);

  [[nodiscard]] std::vector<std::string> members() const;
  [[nodiscard]] std::size_t size_of(const std::string& member) const;
  /// Reading to a member's end also tests its checksum.
  void read(const std::string& member, std::size_t offset, std::span<std::byte> into) const;

 private:
  std::shared_ptr<zip> archive_;
};

}  // namespace clgauge
