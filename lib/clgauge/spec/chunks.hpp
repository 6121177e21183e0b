// Cuts a problem into smaller ones, so that one's transfers can overlap with another's kernel.
#pragma once

#include <vector>

#include "clgauge/spec/launch_plan.hpp"

namespace clgauge {

/// Plans that together do the work of `whole`, each on the next stretch of every buffer.
/// Throws unsupported unless the file shows that each output depends only on the inputs at its own place.
std::vector<launch_plan> plan_chunks(const kernel_file& file, const device_facts& device, const launch_plan& whole);

}  // namespace clgauge
