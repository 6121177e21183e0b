// Holds a kernel instance's output to each reference that its kernel file gives: an expression, a sum, a kernel or a
// file.
#pragma once

#include "clgauge/workload/kernel_instance.hpp"

namespace clgauge {

/// Throws wrong_result.
check_report check_output(workbench& bench, const kernel_instance& instance, std::size_t argument,
                          const region& output);

}  // namespace clgauge
