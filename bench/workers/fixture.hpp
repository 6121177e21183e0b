// The timing loop: a Google Benchmark fixture with manual time.
#pragma once

#include "clgauge/measure/timing_loop.hpp"

namespace clgauge::cli {

/// A timing_loop.
seconds run_fixture(const timed_steps& steps, std::size_t iterations);

}  // namespace clgauge::cli
