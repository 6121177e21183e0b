// Reads an output's reference and its tolerance.
#pragma once

#include "clgauge/spec/reading.hpp"

namespace clgauge {

/// `table` is the one that holds `expect`, `tolerance` and `order`. The file has all of its arguments by now.
void read_expectation(const toml_value& table, reading& state, argument& output);

}  // namespace clgauge
