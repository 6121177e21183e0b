// The file in which a repository declares its renames, removals and thresholds.
#pragma once

#include <filesystem>

#include "clgauge/results/gate_rules.hpp"

namespace clgauge::cli {

inline constexpr const char* usual_gate_file = ".clgauge-gate.toml";

/// Adds to `rules`. Throws input_error.
void read_gate_file(const std::filesystem::path& path, gate_rules& rules);

}  // namespace clgauge::cli
