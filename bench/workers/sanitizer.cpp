#include "workers/sanitizer.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge::cli {
namespace {

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  for (const auto& directory : split(path != nullptr ? path : "", ':')) {
    if (access((std::filesystem::path(directory) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

}  // namespace

sanitizer::sanitizer() {
  if (!is_on_path("oclgrind"))
    throw input_error(
        "--sanitize needs Oclgrind, which is not on the PATH; on Debian and Ubuntu: apt install oclgrind");
  auto name = (std::filesystem::temp_directory_path() / "clgauge-oclgrind-XXXXXX").string();
  const int made = mkstemp(name.data());
  if (made < 0)
    throw input_error("cannot create a log for Oclgrind in " + std::filesystem::temp_directory_path().string());
  close(made);
  log_ = name;
}

sanitizer::~sanitizer() { unlink(log_.c_str()); }

std::vector<std::string> sanitizer::wrapper() const {
  return {"oclgrind", "--data-races", "--uniform-writes", "--max-errors", "3", "--log", log_.string()};
}

std::string sanitizer::take_findings() const {
  std::ostringstream text;
  text << std::ifstream(log_).rdbuf();
  // A row with findings ends its worker, so nothing goes on writing at the old offset.
  if (!text.str().empty()) std::filesystem::resize_file(log_, 0);
  return trimmed(text.str());
}

}  // namespace clgauge::cli
