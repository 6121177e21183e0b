// Reads the [[arg]] tables of a kernel file, with their inputs and references.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clgauge/spec/kernel_file.hpp"
#include "clgauge/spec/toml_reader.hpp"

namespace clgauge {

/// `macros` lets a type be named by one of the file's [define] entries. `file` has all but its arguments.
std::vector<argument> read_arguments(const toml_value& list, const kernel_file& file,
                                     const std::map<std::string, std::string>& macros);

/// Applies a recipe's tables, by argument name: a `fill` replaces the argument's, an `expect` is added to it.
std::vector<argument> amend_arguments(const toml_value& changes, const kernel_file& file);

shape read_shape(const toml_value& value);
/// A local size, which must have as many dimensions as `global`.
shape read_local(const toml_value& value, const shape& global);

/// The key of a table entry, which must be usable as a name in expressions.
std::string read_name(const toml_value& entry);

}  // namespace clgauge
