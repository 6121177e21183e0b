// The text of kernel files and OpenCL C sources, from the disk or from the built-in set.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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

/// An #include that spells out its header.
struct include_line {
  std::string name;
  bool quoted = false;
  std::string rest;  ///< of the line

  /// Beside `home` if it is quoted, and otherwise or else in one of `directories`.
  [[nodiscard]] std::optional<source_path> find(const source_path& home,
                                                const std::vector<std::filesystem::path>& directories) const;
};

std::optional<include_line> include_in(const std::string& line);

/// Takes each -I out of `options`, and returns those directories as `home` means them. One that a compiler can be told
/// is put back in full, for an #include of a macro.
std::vector<std::filesystem::path> resolve_include_options(std::string& options, const source_path& home);

/// The sources one after another, with each #include replaced by that file, if it is beside the including one or in one
/// of `directories`, and #line marks that keep the compiler's messages true. Drivers disagree about -I with spaces in
/// it, and their compile caches overlook a changed header.
std::string joined_sources(const std::vector<source_path>& files,
                           const std::vector<std::filesystem::path>& directories = {});

}  // namespace clgauge
