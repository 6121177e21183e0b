// The seam between the sampler and the loop that drives it, which in the program is a Google Benchmark fixture.
#pragma once

#include <cstddef>
#include <functional>

#include "clgauge/base/time.hpp"

namespace clgauge {

/// One iteration. Only `run` is timed, and it returns its own time.
struct timed_steps {
  std::function<void()> prepare;
  std::function<seconds()> run;
  std::function<void()> confirm;
};

/// Runs that many iterations, passes on any exception, and returns the CPU time that the calling thread spent in `run`.
using timing_loop = std::function<seconds(const timed_steps& steps, std::size_t iterations)>;

}  // namespace clgauge
