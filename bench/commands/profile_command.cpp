// clgauge profile: where an application spends its device time.
#include <spdlog/spdlog.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/profile/observed_run.hpp"
#include "clgauge/profile/profile_json.hpp"
#include "commands/commands.hpp"
#include "output/profile_report.hpp"
#include "workers/observed_devices.hpp"

namespace clgauge::cli {

exit_code profile_command(const options& given) {
  const std::vector<std::filesystem::path> words(given.application.begin(), given.application.end());
  for (const auto& [option, path] : {std::pair("--out", given.out), {"--trace", given.trace}}) {
    require_not_an_input(option, path, words);
    if (!path.empty()) require_writable(path);
  }
  if (!given.out.empty() &&
      std::filesystem::weakly_canonical(given.out) == std::filesystem::weakly_canonical(given.trace))
    throw input_error("--out and --trace name the same file");
  profile times{.keeps_timeline = !given.trace.empty()};
  int status = 0;
  std::string absence;
  {
    const observed_run run(given.application, times);
    status = run.status();
    absence = absence_of_work(times, run.used_opencl());
  }
  if (!absence.empty()) {
    spdlog::warn("{}", absence);
    return ending_like(status, true);
  }
  bool saved = true;
  {
    const stop_signals signals;
    audit_devices(launcher(given, signals), times);
    // Standard output is the application's.
    std::fputs(profile_report(times).c_str(), stderr);
    try {
      if (!given.out.empty()) replace_file(given.out, profile_json(times, given.application));
      if (!given.trace.empty()) replace_file(given.trace, trace_json(times));
    } catch (const input_error& error) {
      spdlog::error("{}", printable(error.what()));
      saved = false;
    }
  }
  if (times.timeline.size() == profile::longest_timeline)
    spdlog::warn("the trace ends at the limit of {} commands", profile::longest_timeline);
  return ending_like(status, saved);
}

}  // namespace clgauge::cli
