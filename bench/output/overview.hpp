// A run at a glance: a line for each kind of row, with its sizes as columns.
#pragma once

#include <string>

#include "clgauge/results/model.hpp"

namespace clgauge::cli {

/// The user's own kernels have their variants too. For those, and with a `time_unit`, times stand above the rates.
std::string overview(const run_result& run, const std::string& time_unit, bool own_kernels);

}  // namespace clgauge::cli
