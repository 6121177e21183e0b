// Reads the [[launch]] tables of a kernel file.
#pragma once

#include "clgauge/spec/reading.hpp"

namespace clgauge {

/// The file has all of its arguments by now. Those that are swapped become scratch.
std::vector<launch_step> read_launches(const toml_value& list, reading& state);

/// One launch, whose kernel is named under `key`.
launch_step read_launch(const toml_value& table, std::string_view key, const reading& state);

/// All of the file's arguments, in their order.
std::vector<launch_argument> each_argument(const kernel_file& file);

/// Those of the first launch that has no local size of its own; 0 if there is none.
std::size_t tunable_dimensions(const std::vector<launch_step>& steps);

}  // namespace clgauge
