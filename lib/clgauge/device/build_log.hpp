// Makes a compiler's log name the user's files and lines.
#pragma once

#include <string>

namespace clgauge {

/// NVIDIA's compiler ignores #line, and writes <kernel>:LINE for a line of the whole source. This applies the marks.
std::string relocate(const std::string& log, const std::string& source);

}  // namespace clgauge
