// The transfer/ rows: floats moved between the host and the device, or within the device.
#pragma once

#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

enum class host_memory { pageable, pinned, mapped, shared };

std::unique_ptr<workload> make_read(workbench& bench, host_memory kind, std::size_t floats);

std::vector<row> transfer_rows(std::size_t floats);

}  // namespace clgauge
