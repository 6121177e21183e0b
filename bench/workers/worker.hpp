// The worker: the only kind of process that loads an OpenCL driver. It does what its supervisor asks, one thing at a
// time.
#pragma once

#include "commands/options.hpp"

namespace clgauge::cli {

/// Answers requests until the supervisor hangs up.
[[noreturn]] void serve(const options& given);

}  // namespace clgauge::cli
