// The groups of OpenCL calls that this library stands in front of.
#pragma once

#include "dispatch.hpp"

namespace clgauge::interpose {

void add_queue_hooks(hook_table& table);
void add_transfer_hooks(hook_table& table);
void add_launch_hooks(hook_table& table);
void add_program_hooks(hook_table& table);
void add_argument_hooks(hook_table& table);

}  // namespace clgauge::interpose
