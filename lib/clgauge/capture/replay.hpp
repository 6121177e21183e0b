// Runs a captured launch as its kernel file would, and finds the strictest check that its outputs always pass.
#pragma once

#include "clgauge/capture/captured_launch.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// Each attempt is written to `draft`, beside the launch's files.
replay_outcome replay(workbench& bench, const captured_launch& launch, const std::filesystem::path& draft);

}  // namespace clgauge
