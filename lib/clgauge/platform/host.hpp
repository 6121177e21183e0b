// What the host machine has to offer.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "clgauge/base/text.hpp"
#include "clgauge/base/time.hpp"

namespace clgauge {

inline constexpr std::size_t huge_page = 2 * mebi;

/// Bytes that this process can still take without swapping or passing the limit of its control group.
std::size_t free_host_memory();

/// As many as this process may run on, and its control group's quota can keep busy.
std::size_t usable_cores();

/// The size of the largest level of cache, over all processors; 0 if it is unknown.
std::size_t host_cache_bytes();

/// Asks for huge pages under memory that has not been touched yet. Faulting in small ones would cost more than
/// computing what goes into them, and their TLB misses would count against the memory.
void prefer_huge_pages(std::span<std::byte> memory);

/// The same, and touches the pages on all cores, where a driver's first fill would use one. The contents are lost.
void fault_in(std::span<std::byte> memory);

/// Hands memory that the allocator holds for later back to the system.
void release_freed_memory();

/// Bytes a second, each way, of the PCIe link of the card at "0000:3b:00.0"; 0 if it is unknown.
double link_limit(const std::string& pci_address);

/// The CPU time of the whole machine, with what a hypervisor took, less this program's own.
seconds others_cpu_time();

bool confined_to_some_cores();

}  // namespace clgauge
