// Writes a first kernel file from a kernel's signature.
#pragma once

#include <filesystem>
#include <string>

#include "clgauge/device/session.hpp"

namespace clgauge {

/// The text of a kernel file, to be saved as `target`. `entry` may be empty if the source has one kernel.
/// Throws build_error or input_error.
std::string kernel_template(session& device, const std::filesystem::path& source, std::string entry,
                            const std::string& options, const std::filesystem::path& target);

}  // namespace clgauge
