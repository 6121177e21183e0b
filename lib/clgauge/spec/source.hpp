// The text of kernel files and OpenCL C sources, from the disk or from the built-in set.
#pragma once

#include <filesystem>
#include <string>

namespace clgauge {

struct source_path {
  std::filesystem::path path;
  bool built_in = false;

  /// The file that this one means by `relative`.
  [[nodiscard]] source_path sibling(const std::string& relative) const;
  [[nodiscard]] bool exists() const;
  /// The contents, without a byte-order mark. Throws input_error.
  [[nodiscard]] std::string text() const;
};

/// A source with each #include "file" replaced by that file, and #line marks that keep the compiler's messages true.
/// Drivers disagree about -I with spaces in it, and their compile caches overlook a changed header.
std::string source_with_includes(const source_path& file);

}  // namespace clgauge
