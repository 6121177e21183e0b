// clgauge devices: platforms and devices, and why a driver shows none.
#include <fmt/format.h>

#include "clgauge/base/text.hpp"
#include "commands/commands.hpp"
#include "output/columns.hpp"
#include "workers/inventory.hpp"

namespace clgauge::cli {

exit_code devices_command(const options& given) {
  const stop_signals signals;
  const auto found = take_inventory(launcher(given, signals), true);
  std::string text;
  for (std::size_t at = 0; at < found.platforms.size(); ++at) {
    const auto& platform = found.platforms[at];
    text += printable(fmt::format("Platform {}: {} ({})", at, platform.name, platform.version)) + "\n";
    std::vector<cells> lines;
    lines.reserve(platform.devices.size());
    for (const auto& device : platform.devices) {
      lines.push_back({"", device.address(), device.name, device.type,
                       fmt::format("{} compute units, {} MHz, {}, driver {}", device.compute_units, device.clock_mhz,
                                   format_bytes(static_cast<double>(device.memory_bytes)), device.driver)});
    }
    text += align_columns(lines, "lllll");
  }
  if (!text.empty() && !found.problems.empty()) text += "\n";
  for (const auto& problem : found.problems) text += printable(problem) + "\n";
  return std::max(print(text), found.devices.empty() ? exit_code::unable : exit_code_of(found, "all"));
}

}  // namespace clgauge::cli
