// Finds what is wrong with a kernel file as far as that needs no device, so that a run stops before it measures.
#pragma once

#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

/// Unknown names, sizes that do not work out at `n`, and data files that do not fit. A file that is not prepared
/// yet passes for now. Throws input_error.
void validate(const kernel_file& file, std::size_t n);

}  // namespace clgauge
