// A verdict for each row of two sides of stored runs.
#pragma once

#include "clgauge/results/gate.hpp"

namespace clgauge {

/// Each side is any number of runs, oldest first, of any devices; the base may have none. Throws input_error if
/// `filter` lets no row through.
std::vector<comparison> compare_runs(std::vector<run_result> base, std::vector<run_result> changed,
                                     const gate_rules& rules, const std::string& filter);

}  // namespace clgauge
