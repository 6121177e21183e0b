// The pipelines in which the host's arrays are the device's memory, mapped: no copy at all, where the two share it.
#pragma once

#include "clgauge/workload/workload.hpp"

namespace clgauge {

enum class mapped_memory { buffers, shared };

/// Throws unsupported for a kernel with images.
std::unique_ptr<workload> make_mapped_pipeline(workbench& bench, std::shared_ptr<const kernel_file> file,
                                               launch_plan plan, mapped_memory kind);

}  // namespace clgauge
