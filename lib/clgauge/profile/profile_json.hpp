// A profile as JSON: its totals, and its timeline in the Trace Event Format, which Perfetto opens.
#pragma once

#include "clgauge/profile/profile.hpp"

namespace clgauge {

std::string profile_json(const profile& times, const std::vector<std::string>& command);

/// A command whose times cannot be believed is a mark at the moment when it was enqueued.
std::string trace_json(const profile& times);

}  // namespace clgauge
