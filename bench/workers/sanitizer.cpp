#include "workers/sanitizer.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge::cli {
namespace {

constexpr int most_faults = 3;

bool is_on_path(const std::string& program) {
  const char* path = std::getenv("PATH");
  for (const auto& directory : split(path != nullptr ? path : "", ':')) {
    if (access((std::filesystem::path(directory) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

/// The log's paragraphs that are the kernel's fault. The line that Oclgrind quotes under each place is left out, since
/// it counts that in the joined source.
std::string faults_in(const std::string& log, sanitizer::pass looking_for) {
  std::string faults, paragraph;
  bool quote_follows = false;
  int count = 0;
  for (const auto& line : split(log + "\n\n", '\n')) {
    if (std::exchange(quote_follows, trimmed(line).starts_with("At line "))) continue;
    if (!line.empty()) {
      paragraph += trimmed(line).empty() ? "" : line + "\n";
      continue;
    }
    // The compiler stores a vector of three as four, of which the last is undefined.
    const bool uninitialised = paragraph.starts_with("Uninitialized ") && !paragraph.contains("%storetmp");
    if (looking_for == sanitizer::pass::accesses || (uninitialised && count++ < most_faults)) faults += paragraph;
    paragraph.clear();
  }
  return trimmed(faults);
}

}  // namespace

sanitizer::sanitizer() : log_(temporary_name()) {
  if (!is_on_path("oclgrind"))
    throw input_error(
        "--sanitize needs Oclgrind, which is not on the PATH; on Debian and Ubuntu: apt install oclgrind");
  replace_file(*log_, "");
}

launcher sanitizer::around(launcher plain, pass looking_for) const {
  std::vector<std::string> words{"oclgrind"};
  const auto add = [&](const std::string& option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };
  add("--log", log_->string());
  // The false reports that are left out count too.
  add("--max-errors", std::to_string(looking_for == pass::accesses ? most_faults : 10'000));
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
  plain.command.insert_range(plain.command.begin(), words);
  return plain;
}

bool sanitizer::review(const std::string& row, pass looking_for, row_outcome& outcome) const {
  std::ostringstream text;
  text << std::ifstream(*log_).rdbuf();
  const auto findings = trimmed(text.str());
  if (findings.empty()) return false;
  // A row with findings ends its worker, so nothing goes on writing at the old offset.
  std::filesystem::resize_file(*log_, 0);
  // What it found before it gave up still counts.
  const auto own = faults_in(findings.substr(0, findings.find("OCLGRIND FATAL ERROR")), looking_for);
  outcome = without_result(row, own.empty() ? status::unsupported : status::wrong,
                           own.empty() ? findings.substr(0, 4000) : own);
  return true;
}

}  // namespace clgauge::cli
