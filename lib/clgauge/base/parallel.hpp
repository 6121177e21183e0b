// Spreads host work over all cores.
#pragma once

#include <cstddef>
#include <functional>

namespace clgauge {

/// Calls `body(first, last)` on slices of [0, count) that are `grain` long, and rethrows the first exception.
/// The threads end before it returns, so none of them can run beside a timed sample.
void parallel_for(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace clgauge
