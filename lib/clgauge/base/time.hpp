// The host's clock and the unit of time used throughout.
#pragma once

#include <chrono>
#include <ctime>

namespace clgauge {

using host_clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

inline seconds since(host_clock::time_point start) { return host_clock::now() - start; }

/// Of all threads of this process.
inline seconds process_cpu_time() { return seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

}  // namespace clgauge
