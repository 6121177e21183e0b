// Gives a captured launch the names and types of its kernel's signature.
#pragma once

#include "clgauge/capture/launch_form.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// `file` has the launch's program, and `folder` its data. What cannot be typed stays as untyped_form has it.
launch_form typed_form(workbench& bench, const captured_launch& launch, const kernel_file& file,
                       const std::filesystem::path& folder);

/// Whether these bytes are more likely floats than anything else. Zeros count for nothing.
bool looks_like_floats(std::span<const std::byte> bytes);

}  // namespace clgauge
