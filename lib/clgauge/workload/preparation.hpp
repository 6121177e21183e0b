// Completes a kernel file with what its data command makes, and with the layouts of its structs.
#pragma once

#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// The same object for as long as `bench` lives. Throws input_error, with the command's own output if that fails.
std::shared_ptr<const kernel_file> prepared(workbench& bench, const std::shared_ptr<const kernel_file>& file,
                                            std::size_t n);

}  // namespace clgauge
