// The kernel/ and peak/ rows: a kernel file's launches alone, with their data already on the device.
#pragma once

#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

/// `file` must be prepared.
std::unique_ptr<workload> kernel_workload_of(workbench& bench, std::shared_ptr<const kernel_file> file, std::size_t n,
                                             const variant& chosen);

/// The plain row, and the tuned one if the file has anything to tune.
std::vector<row> kernel_rows(const std::shared_ptr<const kernel_file>& file, std::size_t n);

/// Its size is part of its variant.
row peak_row(const std::shared_ptr<const kernel_file>& file);

}  // namespace clgauge
