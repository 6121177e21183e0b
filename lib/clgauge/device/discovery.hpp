// Asks the OpenCL loader for platforms and devices. This loads drivers, so only a worker calls it.
#pragma once

#include <vector>

#include "clgauge/device/info.hpp"

namespace clgauge {

/// A platform that fails is listed with its problem, and hides no other.
std::vector<platform_info> discover_platforms();

}  // namespace clgauge
