// Files compiled into the program: everything under kernels/, the presentation scripts as one archive, and
// lib/interpose.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace clgauge {

/// Contents by path, such as "kernels/add.cl". cmake/embed.cmake writes the definition.
const std::map<std::string, std::string_view>& embedded_files();

/// The shared library that `profile` and `capture` put into an application.
std::string_view interposed_library();

}  // namespace clgauge
