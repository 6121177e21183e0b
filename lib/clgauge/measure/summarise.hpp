// Turns one visit's samples into a row's figures, from the clock that deserves it.
#pragma once

#include <span>

#include "clgauge/measure/sample.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/results/model.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {

/// Whether the events are so much shorter than the host's times that they may miss part of the work.
bool events_look_short(std::span<const sample> samples, const work& declared, const device_traits& traits);

measurement summarise(sample_set taken, const work& declared, const device_traits& traits);

}  // namespace clgauge
