// Holds a problem's output to each reference that its kernel file gives: an expression, a sum, a kernel or a file.
#pragma once

#include "clgauge/workload/problem.hpp"

namespace clgauge {

/// Throws wrong_result.
check_report check_output(workbench& bench, const problem& task, std::size_t argument, const region& output);

}  // namespace clgauge
