// The dispatch/ rows, which launch a kernel that does nothing but leave a mark to show that it ran.
#pragma once

#include <boost/compute/kernel.hpp>
#include <cstdint>
#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

class session;

std::vector<row> dispatch_rows();

/// One work-item that counts to about `steps` before it leaves its mark: work of any length, to try a clock on.
std::unique_ptr<workload> make_spin(workbench& bench, std::uint32_t steps, std::size_t width = 1);

/// Makes `kernel` that counting kernel, unless it is already, and sets its steps. Its mark and ticket are the caller's.
void set_spin(boost::compute::kernel& kernel, session& device, std::uint32_t steps);

}  // namespace clgauge
