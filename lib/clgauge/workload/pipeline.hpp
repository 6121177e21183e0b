// The pipeline/ rows: from host arrays, through a kernel file's plain launches, to a host result.
#pragma once

#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

/// One row for each strategy. Where the file's recipe has this size, it takes the place of its strategy.
std::vector<row> pipeline_rows(const std::shared_ptr<const kernel_file>& file, std::size_t n);

/// Makes the model of a benchmark that has no file.
using model_source = std::function<std::shared_ptr<const kernel_file>(workbench&, const variant&)>;
std::vector<row> pipeline_rows(const std::string& name, const model_source& model, std::size_t n);

/// The file's recipe. Throws input_error if it names no known strategy.
row recipe_row(const std::shared_ptr<const kernel_file>& file);

}  // namespace clgauge
