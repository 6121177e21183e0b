// The host's clock and the unit of time used throughout.
#pragma once

#include <chrono>

namespace clgauge {

using host_clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

inline seconds since(host_clock::time_point start) { return host_clock::now() - start; }

}  // namespace clgauge
