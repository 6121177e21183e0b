// Holds a device's timestamps against the host's clock. A busy machine can only delay the host's readings, so each
// test here asks whether any delay at all could explain the stamps.
#pragma once

#include <span>
#include <string>

#include "clgauge/measure/sample.hpp"

namespace clgauge {

/// The step in which the clock advances, as far as the samples show it.
seconds clock_tick(std::span<const sample> samples);

/// Why these samples' durations cannot be believed: absent, out of order, constant, coarse or scaled. Empty if they
/// can.
std::string duration_fault(std::span<const sample> samples, seconds tick);

/// Likewise for the delays from queued to start.
std::string delay_fault(std::span<const sample> samples, seconds tick);

/// Whether in at least one sample the event covers `share` of the host's time, once `overhead` is allowed for.
/// If none does, the machine may just be busy: take more samples before accusing the clock.
bool events_cover_work(std::span<const sample> samples, double share, seconds overhead);

/// Whether samples that were queued ahead can be believed too. They pass `duration_fault`, follow one another, cover
/// half of the wait for an idle one less `overhead`, and are no longer than its whole launch.
bool queued_events_hold(sample_set samples, seconds tick, seconds overhead);

/// Why the events of these queued samples are not all of the work, going by the markers around it. Empty if they are.
std::string untraced_fault(std::span<const sample> samples);

/// The reason to give for events that last `length` whatever the work.
std::string constant_fault(seconds length);

/// The reason to give when the events never covered the work.
std::string coverage_fault(std::span<const sample> samples);

}  // namespace clgauge
