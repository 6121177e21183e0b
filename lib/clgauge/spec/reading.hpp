// What the readers of a kernel file's parts share.
#pragma once

#include <map>

#include "clgauge/spec/kernel_file.hpp"
#include "clgauge/spec/toml_reader.hpp"

namespace clgauge {

/// A kernel file while it is read.
struct reading {
  kernel_file file;
  std::map<std::string, std::string> macros;  ///< of [define]
  /// The values that this row has chosen from the lists in [params] and [define].
  std::map<std::string, std::string> chosen;
  std::string chosen_macros;  ///< their #define lines
  shape global;               ///< for the launches that have none of their own
  std::string entry;          ///< of a file with just that one launch

  /// With each {NAME} of `chosen` replaced.
  [[nodiscard]] std::string with_choices(std::string text) const;
  /// The file or the files that the value names, joined.
  std::string read_source(const toml_value& value);
  /// `usual_member` is the array to take from an .npz file, unless the value names another.
  array_source read_array_source(const toml_value& value, std::string usual_member);
  [[nodiscard]] std::size_t find_argument(const std::string& name, const toml_value& where) const;
};

shape read_shape(const toml_value& value);
/// A local size, which must have that many dimensions.
shape read_local(const toml_value& value, std::size_t dimensions);

/// Whether expressions can have a variable of this name.
bool is_free_name(const std::string& name);
/// The key of a table entry, which must be such a name.
std::string read_name(const toml_value& entry);

/// The value under the empty name; or all that is in a table, and in the tables in it, under names such as "a.b".
std::vector<std::pair<std::string, toml_value>> by_field(const toml_value& value);
definitions formulas_by_field(const toml_value& value);

void refuse_keys(const toml_value& table, std::initializer_list<std::string_view> keys, std::string_view why);

}  // namespace clgauge
