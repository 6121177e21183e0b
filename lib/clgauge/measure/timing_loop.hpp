// The seam between the sampler and the loop that drives it, which in the program is a Google Benchmark fixture.
#pragma once

#include <cstddef>
#include <functional>

#include "clgauge/base/time.hpp"

namespace clgauge {

/// One iteration. Only `run` is timed, and it returns its own time.
class timed_steps {
 public:
  virtual ~timed_steps() = default;
  virtual void prepare() = 0;
  virtual seconds run() = 0;
  virtual void confirm() = 0;
};

/// Runs that many iterations, passes on any exception, and returns the CPU time that the calling thread spent in `run`.
using timing_loop = std::function<seconds(timed_steps& steps, std::size_t iterations)>;

}  // namespace clgauge
