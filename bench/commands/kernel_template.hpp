// Writes a first kernel file from the signatures of a source's kernels.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// Without `entries` it takes all kernels in the source's order, if they can be a sequence. `target` is where the file
/// will be. Throws input_error and build_error.
std::string kernel_template(workbench& bench, const std::vector<std::filesystem::path>& sources,
                            std::vector<std::string> entries, const std::string& options,
                            const std::filesystem::path& target);

}  // namespace clgauge
