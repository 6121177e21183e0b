// Arrays stored as NumPy's .npy, or as raw little-endian elements.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "clgauge/spec/types.hpp"

namespace clgauge {

struct npy_header {
  scalar_type type = scalar_type::f32;
  std::size_t elements = 1;
  std::size_t data_offset = 0;
};

/// Reads the header at the start of a .npy file. Throws input_error.
npy_header parse_npy_header(std::string_view start);

/// A file that holds exactly the elements of one buffer.
class array_file {
 public:
  /// Throws input_error, beginning with `origin`, if the file holds another type or another number of elements.
  array_file(std::filesystem::path path, scalar_type type, std::size_t elements, const std::string& origin);

  /// Changes whenever the file does.
  [[nodiscard]] std::string identity() const;
  void read(std::span<std::byte> into) const;

 private:
  std::filesystem::path path_;
  std::string holds_;  ///< "float[1024]"
  std::size_t offset_ = 0;
};

}  // namespace clgauge
