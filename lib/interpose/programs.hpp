// Times builds and, for a capture, tells the observer what each program is made of.
#pragma once

#include "dispatch.hpp"

namespace clgauge::interpose {

/// The observer's number for it; 0 if it has none.
std::size_t program_number(cl_program program);

}  // namespace clgauge::interpose
