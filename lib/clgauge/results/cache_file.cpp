#include "clgauge/results/cache_file.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge {

cache_file::cache_file(std::string_view topic, const device_info& device) {
  const auto identity =
      fmt::format("{}\n{}\n{}\n{}", device.name, device.platform, device.driver, device.compute_units);
  if (const auto directory = user_cache_directory(); !directory.empty())
    path_ = directory / "clgauge" / fmt::format("{}-{}.json", topic, fingerprint(identity));
}

void cache_file::read(const std::function<void(const json&)>& take) const {
  try {
    take(json::parse(read_file(path_, 64 * mebi)));
  } catch (const std::exception& error) {
    spdlog::debug("nothing from an earlier run: {}", printable(error.what()));
  }
}

void cache_file::write(const json& contents) const {
  if (path_.empty()) return;
  try {
    std::filesystem::create_directories(path_.parent_path());
    replace_file(path_, dump(contents));
  } catch (const std::runtime_error& error) {
    spdlog::debug("nothing is kept for the next run: {}", printable(error.what()));
  }
}

}  // namespace clgauge
