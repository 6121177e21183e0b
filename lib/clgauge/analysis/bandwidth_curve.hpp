// Reads a device's last cache off the rates at which it reads buffers of growing size.
#pragma once

#include <cstddef>
#include <span>

namespace clgauge {

struct bandwidth_point {
  std::size_t bytes = 0;
  double rate = 0;
};

/// The size at which the rate has come down to the memory's, which is that of the last few points; 0 if it never was
/// clearly above that. The points rise in size. A disturbance lowers a rate, and so cannot pass for a cache.
std::size_t last_cache_bytes(std::span<const bandwidth_point> curve);

}  // namespace clgauge
