// The header of NumPy's .npy format.
#pragma once

#include <string_view>

#include "clgauge/spec/record.hpp"

namespace clgauge {

inline constexpr std::size_t max_npy_header = 1UZ << 20U;

struct npy_header {
  /// A complex number is two scalars, and a bool a uchar. Only a structured type's fields have names.
  record item;
  std::vector<bool> big_endian;  ///< by field
  std::vector<std::size_t> shape;
  std::size_t items = 1;
  bool fortran_order = false;
  std::size_t data_offset = 0;

  [[nodiscard]] bool is_structured() const { return !item.fields.at(0).name.empty(); }
};

/// Reads the header at the start of a .npy file. Throws input_error.
npy_header parse_npy_header(std::string_view start);

}  // namespace clgauge
