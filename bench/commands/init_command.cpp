// clgauge init: writes a first kernel file.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "commands/commands.hpp"
#include "workers/inventory.hpp"

namespace clgauge::cli {

exit_code init_command(const options& given) {
  for (const auto& source : given.sources) size_of_file(source);
  const auto target =
      given.out.empty() ? std::filesystem::path(given.sources.back()).replace_extension(".toml") : given.out;
  if (std::filesystem::exists(target))
    throw input_error(fmt::format("{} exists already; name another file with --out", target.string()));
  require_writable(target);
  const stop_signals signals;
  const launcher how(given, signals);
  auto found = take_inventory(how, false);
  const auto device = select_targets(found, given.device).front();
  try {
    const auto written =
        create_file(target, open_target(how, device, std::move(found.finder))->kernel_template(target)).string();
    return print(printable(fmt::format("Wrote {0}. Give each output its `expect` there, and run: clgauge --kernel {1}",
                                       written, shell_word(written))) +
                 "\n");
  } catch (const input_error&) {
    throw;
  } catch (const std::runtime_error& error) {
    spdlog::error("{}\nIf it needs macros, give them with --options=\"-DNAME=VALUE\"", printable(error.what(), "\n\t"));
    return exit_code::bad_result;
  }
}

}  // namespace clgauge::cli
