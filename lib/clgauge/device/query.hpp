// Finds a device's handle, and reads its properties.
#pragma once

#include <boost/compute/device.hpp>

#include "clgauge/device/info.hpp"

namespace clgauge {

namespace compute = boost::compute;

compute::device find_device(std::size_t platform_index, std::size_t device_index);

/// Leaves the two indices at 0.
device_info describe(const compute::device& device);

}  // namespace clgauge
