// The dispatch/ rows, which launch a kernel that does nothing but leave a mark to show that it ran.
#pragma once

#include <cstdint>
#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

std::vector<row> dispatch_rows();

/// One work-item that counts to about `steps` before it leaves its mark: work of any length, to try a clock on.
std::unique_ptr<workload> make_spin(workbench& bench, std::uint32_t steps);

}  // namespace clgauge
