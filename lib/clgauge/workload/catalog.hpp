// The rows of a run. A new kind of workload is one file with its rows, and one line in catalog.cpp.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "clgauge/workload/custom.hpp"

namespace clgauge {

struct catalog_options {
  std::vector<std::size_t> sizes;                   ///< empty: each kernel file's own, or the default sizes
  std::vector<std::filesystem::path> kernel_files;  ///< in place of the built-in rows
  std::vector<custom_workload> workloads;           ///< likewise
  bool cold = false;
  bool pipelines = false;  ///< every strategy for every kernel and size
  bool ceilings = false;   ///< the arithmetic and memory ceilings, beside the user's own kernels

  [[nodiscard]] bool built_in() const { return kernel_files.empty() && workloads.empty(); }
};

/// In the order in which they are shown. Throws input_error for a fault in a kernel file.
std::vector<row> build_catalog(const catalog_options& options);

/// Differs if a kernel's source, or any row's name, does.
std::string catalog_fingerprint(const std::vector<row>& rows);

}  // namespace clgauge
