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

launcher sanitizer::around(launcher plain, pass looking_for) const {
  std::vector<std::string> words{"oclgrind"};
  const auto add = [&](const std::string& option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };
  add("--log", log_.string());
  add("--max-errors", "3");
  // Its own limits are those of a small device, and would turn away kernels that a real one runs.
  add("--local-mem-size", std::to_string(4 * mebi));
  add("--constant-mem-size", std::to_string(4 * mebi));
  add("--global-mem-size", std::to_string(2 * gibi - 1));
  add("--max-wgsize", "4096");
  if (looking_for == pass::accesses) {
    words.insert(words.end(), {"--data-races", "--uniform-writes"});
  } else {
    words.emplace_back("--uninitialized");
    add("--build-options", "-cl-opt-disable");
  }
  plain.command.insert(plain.command.begin(), words.begin(), words.end());
  return plain;
}

std::string sanitizer::take_findings() const {
  std::ostringstream text;
  text << std::ifstream(log_).rdbuf();
  // A row with findings ends its worker, so nothing goes on writing at the old offset.
  if (!text.str().empty()) std::filesystem::resize_file(log_, 0);
  return trimmed(text.str());
}

}  // namespace clgauge::cli
