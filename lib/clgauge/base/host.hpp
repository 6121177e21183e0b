// What the host machine has to offer.
#pragma once

#include <cstddef>

namespace clgauge {

/// Bytes that this process can still take without swapping or passing the limit of its control group.
std::size_t free_host_memory();

/// The size of the largest level of cache, over all processors; 0 if it is unknown.
std::size_t host_cache_bytes();

}  // namespace clgauge
