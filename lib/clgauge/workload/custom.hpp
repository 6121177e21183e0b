// The rows of a workload that is written in C++.
#pragma once

#include <vector>

#include "clgauge/workload/row.hpp"

namespace clgauge {

/// It is measured as kernel/NAME/plain/N.
struct custom_workload {
  std::string name;
  std::function<std::unique_ptr<workload>(workbench&, std::size_t n)> make;
  std::vector<std::size_t> sizes;  ///< empty: the default sizes
  /// Macros and their values, of which the plain row has the first. With any, there is a tuned row too.
  std::map<std::string, std::vector<std::int64_t>> tune = {};
};

std::vector<row> custom_rows(const custom_workload& custom, std::size_t n);
/// They are unsupported unless it makes a kernel_sequence.
std::vector<row> custom_pipeline_rows(const custom_workload& custom, std::size_t n);

}  // namespace clgauge
