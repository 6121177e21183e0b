#include "output/output.hpp"

#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "clgauge/platform/application.hpp"

namespace clgauge::cli {

exit_code ending_like(int status, bool saved) {
  return status == 0 && !saved ? exit_code::unable : static_cast<exit_code>(end_like(status));
}

exit_code print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return exit_code::fine;
  // A reader such as head has seen all that it wants.
  if (errno == EPIPE) return exit_code::fine;
  spdlog::error("cannot write to standard output: {}", std::strerror(errno));
  return exit_code::unable;
}

}  // namespace clgauge::cli
