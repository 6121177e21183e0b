#include "clgauge/tune/journal.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <sstream>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/platform/process.hpp"
#include "clgauge/results/json_fields.hpp"
#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {
namespace {

constexpr std::string_view line_start = R"({"search":)";

/// A C++ workload has no kernel file: its kernels are somewhere in the program.
std::string search_of(const row& subject, const device_info& device) {
  const auto& file = *subject.kernel;
  return fingerprint(fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", subject.name(), device.name, device.platform,
                                 device.driver, device.compute_units, file.text.empty() ? own_build() : file.text,
                                 file.options, file.source));
}

}  // namespace

tuning_journal::tuning_journal(const std::filesystem::path& path) : path_(path) {
  require_writable(path);
  const auto text = std::filesystem::exists(path) ? read_file(path, gibi) : "";
  if (!text.starts_with(line_start) && !line_start.starts_with(text))
    throw input_error(fmt::format("--tune-journal {}: the file is no journal; name a new one", path.string()));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    try {
      const auto entry = json::parse(line);
      auto trial = entry.get<tuning_report::trial>();
      stored_[entry.at("search").get<std::string>()].push_back(std::move(trial));
    } catch (const json::exception& error) {
      // A run that was killed may have left half a line. That trial is made again.
      spdlog::debug("{}: {}", printable(path.string()), printable(error.what()));
    }
  }
  file_.open(path, std::ios::app);
  if (!text.empty() && !text.ends_with('\n'))
    file_ << (line_start.starts_with(text) ? line_start.substr(text.size()) : "") << '\n';
  if (!file_.flush()) throw input_error(fmt::format("--tune-journal {}: it cannot be written", path.string()));
}

std::vector<tuning_report::trial> tuning_journal::trials(const row& subject, const device_info& device) const {
  const auto found = subject.tuned ? stored_.find(search_of(subject, device)) : stored_.end();
  // Where no variant worked, the cause was more likely the reference or the timeout, and may have been mended since.
  if (found == stored_.end() || std::ranges::none_of(found->second, [](const auto& each) { return each.time > 0; }))
    return {};
  return found->second;
}

void tuning_journal::add(const row& subject, const device_info& device, const tuning_report::trial& ended) {
  if (!file_) return;
  json entry{{"search", search_of(subject, device)}, {"row", subject.name()}};
  entry.update(json(ended));
  if (!(file_ << dump(entry) << '\n').flush())
    spdlog::error("{} cannot be written any further; it lacks the trials from here on", printable(path_.string()));
}

}  // namespace clgauge
