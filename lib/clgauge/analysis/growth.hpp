// How long a launch would take at a size that has not been tried.
#pragma once

#include <cstddef>
#include <map>

namespace clgauge {

/// Follows the power of the size that the two largest smaller sizes show, taken to be from 1 to 3. With one such size
/// the power is 1, and with none the result is 0.
double extrapolate(const std::map<std::size_t, double>& times, std::size_t size);

}  // namespace clgauge
