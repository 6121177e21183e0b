// clgauge devices, list and init, and the scripts.
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "clgauge/base/embedded.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/files.hpp"
#include "clgauge/base/text.hpp"
#include "columns.hpp"
#include "commands.hpp"
#include "inventory.hpp"

namespace clgauge::cli {

exit_code devices_command(const options& given) {
  const stop_signals signals;
  const auto found = take_inventory(launcher(given, signals), true);
  std::string text;
  for (std::size_t at = 0; at < found.platforms.size(); ++at) {
    const auto& platform = found.platforms[at];
    text += printable(fmt::format("Platform {}: {} ({})", at, platform.name, platform.version)) + "\n";
    std::vector<cells> lines;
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

exit_code list_command(const options& given) {
  std::string text;
  for (const auto& each : chosen_rows(given)) text += each.name() + "\n";
  return print(text);
}

exit_code init_command(const options& given) {
  size_of_file(given.source);
  const auto target = given.out.empty() ? std::filesystem::path(given.source).replace_extension(".toml") : given.out;
  if (std::filesystem::exists(target))
    throw input_error(fmt::format("{} exists already; name another file with --out", target.string()));
  require_writable(target);
  const stop_signals signals;
  const launcher how(given, signals);
  auto found = take_inventory(how, false);
  const auto device = select_targets(found, given.device).front();
  try {
    const auto written =
        create_file(target, open_target(how, device, std::move(found.finder))->starter(target)).string();
    return print(printable(fmt::format(
                     "Wrote {0}. Give each output its `expect` there, and run: clgauge --kernel '{0}'", written)) +
                 "\n");
  } catch (const input_error&) {
    throw;
  } catch (const std::runtime_error& error) {
    spdlog::error("{}\nIf it needs macros, give them with --options=\"-DNAME=VALUE\"", printable(error.what(), "\n\t"));
    return exit_code::bad_result;
  }
}

exit_code script_command(const options& given) {
  // The scripts travel inside the program, as an archive that Python runs as it is.
  const auto archive = embedded_files().at("scripts.zip");
  const int file = memfd_create("clgauge-scripts", 0);
  if (file >= 0 && write(file, archive.data(), archive.size()) == std::ssize(archive)) {
    auto words = given.arguments;
    words[0] = fmt::format("/proc/self/fd/{}", file);
    words.insert(words.begin(), "python3");
    execute(words);
  }
  throw input_error(fmt::format("cannot run python3, which {} needs: {}", given.arguments.at(1), std::strerror(errno)));
}

}  // namespace clgauge::cli
