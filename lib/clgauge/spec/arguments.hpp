// Reads a kernel file's [[arg]] tables or its [buffers], all but their references.
#pragma once

#include "clgauge/spec/reading.hpp"

namespace clgauge {

/// `table` has the keys of either form, and for [[arg]] the name too.
argument read_argument(const toml_value& table, const std::string& name, reading& state);

/// A number or an expression; a list of them, for a vector; or a table, for a struct.
void read_value(const toml_value& value, argument& made);

/// Throws input_error for a buffer that gets no contents and is neither checked nor scratch, or if none is checked.
void require_roles(const kernel_file& file, const std::string& origin);

}  // namespace clgauge
