// Spreads host work over all cores.
#pragma once

#include <cstddef>
#include <functional>

namespace clgauge {

/// Calls `body(first, last)` on slices of [0, count) that are `grain` long, and rethrows the first exception.
/// No thread has work left when it returns, so none can compete with a timed sample.
void parallel_for(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace clgauge
