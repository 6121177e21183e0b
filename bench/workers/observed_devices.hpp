// Finds the devices that an application used among those that workers can open, and audits their clocks.
#pragma once

#include "clgauge/profile/profile.hpp"
#include "workers/inventory.hpp"

namespace clgauge::cli {

/// By device of the profile. One has no target if only the application's own environment leads to it; its clock is
/// then audited by the application's launches alone, as all are after an interruption.
std::vector<std::optional<target>> audit_devices(const launcher& how, profile& times);

}  // namespace clgauge::cli
