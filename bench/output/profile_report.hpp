// A profile as tables.
#pragma once

#include "clgauge/profile/profile.hpp"

namespace clgauge::cli {

std::string profile_report(const profile& times);

/// What to say of an application that enqueued nothing; empty if it did.
std::string absence_of_work(const profile& times, bool used_opencl);

}  // namespace clgauge::cli
