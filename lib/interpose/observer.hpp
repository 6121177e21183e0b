// This process's link to the clgauge that started it.
#pragma once

#include <span>

#include "clgauge/platform/observer_link.hpp"

namespace clgauge::interpose {

/// False if there is no observer. Before anything else.
bool meet_observer();
/// Whether it captures launches, and does not only time them.
bool capturing();

/// Waits for the reply. Throws link_broken.
message request(const message& said, std::span<const std::string> payloads = {});

/// Waits while the ring is full. One thread at a time may call it.
void report(const command_record& record);

/// As command_record has it.
std::uint64_t host_time();

}  // namespace clgauge::interpose
