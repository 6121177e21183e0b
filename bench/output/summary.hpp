// The dozen lines at the end of a run: what the device can do.
#pragma once

#include <string>

#include "clgauge/results/model.hpp"

namespace clgauge::cli {

std::string summary(const run_result& run);

}  // namespace clgauge::cli
