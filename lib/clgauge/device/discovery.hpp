// Asks the OpenCL loader for platforms and devices. This loads drivers, so only a worker calls it.
#pragma once

#include <boost/compute/device.hpp>
#include <vector>

#include "clgauge/device/info.hpp"

namespace clgauge {

namespace compute = boost::compute;

/// A platform that fails is listed with its problem, and hides no other.
std::vector<platform_info> discover_platforms();

compute::device find_device(std::size_t platform_index, std::size_t device_index);

/// Leaves the two indices at 0.
device_info describe(const compute::device& device);

}  // namespace clgauge
