// Where the scalars of one element lie: of a struct, of a vector, or of an item in a NumPy file.
#pragma once

#include <string>
#include <vector>

#include "clgauge/spec/types.hpp"

namespace clgauge {

struct record {
  /// All scalars of one name. "neighbours.x" has one for each item of the array `neighbours`.
  struct field {
    std::string name;
    scalar_type type = scalar_type::f32;
    std::vector<std::size_t> offsets;
  };

  std::size_t size = 0;
  /// An arithmetic type has one, without a name.
  std::vector<field> fields;

  static record of(value_type type);

  /// The type, unless it is a struct.
  [[nodiscard]] std::optional<value_type> arithmetic() const;
  [[nodiscard]] std::vector<std::string> field_names() const;
  [[nodiscard]] std::size_t scalars() const;
};

/// Whether `name` is that field's, or that of a struct around it. The empty name is around all.
bool names_field(std::string_view name, std::string_view field);

}  // namespace clgauge
