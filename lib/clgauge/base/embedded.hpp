// Files compiled into the program: everything under kernels/, and the presentation scripts as one archive.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace clgauge {

/// Contents by path, such as "kernels/add.cl". cmake/embed.cmake writes the definition.
const std::map<std::string, std::string_view>& embedded_files();

}  // namespace clgauge
