// Tries a device before any row is measured on it: its clock, its speed, and whether mapping moves data.
#pragma once

#include "clgauge/measure/timing_loop.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

device_traits probe_device(workbench& bench, const timing_loop& loop);

device_facts facts_of(const device_info& device, const device_traits& traits);

}  // namespace clgauge
