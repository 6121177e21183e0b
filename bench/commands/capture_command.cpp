// clgauge capture: an application's launches as kernel files.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/capture/launch_form.hpp"
#include "clgauge/capture/recording.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/profile/observed_run.hpp"
#include "commands/commands.hpp"
#include "output/columns.hpp"
#include "output/profile_report.hpp"
#include "output/progress.hpp"
#include "workers/observed_devices.hpp"
#include "workers/worker_pool.hpp"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

/// Until a file has passed, *.toml does not match it.
constexpr const char* unverified = ".toml.unverified";

struct capture_outcome {
  capture made;
  command_totals totals;
  replay_outcome replayed;
};

class capture_folder {
 public:
  explicit capture_folder(fs::path path) : path_(std::move(path)) {
    if (std::error_code absent; fs::is_directory(path_) && !fs::is_empty(path_, absent))
      throw input_error(fmt::format("--out {}: the folder is not empty; remove it, or name another", path_.string()));
    require_writable(path_ / "file");
  }

  [[nodiscard]] fs::path draft_of(const capture_outcome& each) const { return path_ / (each.made.name + unverified); }

  void write(const capture_outcome& each) {
    const auto& [passed, remark, text] = each.replayed;
    if (text.empty()) return;
    try {
      replace_file(draft_of(each),
                   passed ? text : fmt::format("# Not verified: {}\n{}", dump(printable(remark)), text));
      if (passed) fs::rename(draft_of(each), path_ / (each.made.name + ".toml"));
    } catch (const std::runtime_error& error) {
      spdlog::error("{}", printable(error.what()));
      whole = false;
    }
  }

  bool whole = true;

 private:
  fs::path path_;
};

/// The costliest first.
std::vector<capture_outcome> outcomes_of(std::vector<capture> captures, const profile& times) {
  std::vector<capture_outcome> all;
  for (auto& each : captures) {
    const auto& commands = times.devices[each.device].commands;
    const auto totals = commands.contains(each.shape) ? commands.at(each.shape) : command_totals{};
    const replay_outcome so_far{false, each.failure.empty() ? "the replays were interrupted" : each.failure,
                                each.launch ? kernel_file_text(*each.launch, untyped_form(*each.launch)) : ""};
    all.push_back({std::move(each), totals, so_far});
  }
  std::ranges::stable_sort(all, std::greater(), [](const capture_outcome& each) { return each.totals.time; });
  return all;
}

void replay_all(const launcher& how, const std::vector<std::optional<target>>& targets, capture_folder& folder,
                std::vector<capture_outcome>& all) {
  progress_bar bar("replaying");
  std::vector<std::unique_ptr<remote_worker>> workers(targets.size());
  for (auto& each : all) {
    if (!each.made.launch || !each.made.failure.empty()) continue;
    bar.show(static_cast<double>(&each - all.data()) / static_cast<double>(all.size()), each.made.name);
    auto& worker = workers[each.made.device];
    const auto& device = targets[each.made.device];
    const auto failure = failure_in([&] {
      if (!device) throw std::runtime_error("its device is not among those that `clgauge devices` lists");
      if (!worker) worker = open_target(how, *device);
      each.replayed = worker->replay(*each.made.launch, folder.draft_of(each));
    });
    if (failure) {
      // Poison in a buffer of indices or counts is enough to crash a right kernel, or to hang it.
      const bool by_poison = failure->outcome != status::failed && each.made.launch->changed_nothing();
      each.replayed.remark =
          (by_poison ? "no launch changed its memory, and as its buffers were poisoned to find an output, " : "") +
          failure->reason;
    }
    // Whatever went wrong may have damaged the worker.
    if (!each.replayed.passed) worker.reset();
    folder.write(each);
  }
}

std::string report(const std::vector<capture_outcome>& all, const profile& times, const recording& record,
                   const fs::path& out) {
  std::vector<cells> lines{{"kernel file", "launches", "time, unchecked", "replay"}};
  std::string failures;
  for (const auto& [made, totals, replayed] : all) {
    const auto time =
        times.devices[made.device].clock_fault.empty() ? format_nanoseconds(static_cast<double>(totals.time)) : "";
    if (replayed.passed) {
      lines.push_back({made.name + ".toml", std::to_string(totals.count), time,
                       replayed.remark.empty() ? "passed" : "passed; " + replayed.remark});
    } else {
      failures += fmt::format("{}{} ({}{}{})\n{}", made.name, made.launch ? unverified : ", not captured",
                              fmt::format("{} launch{}", totals.count, totals.count == 1 ? "" : "es"),
                              time.empty() ? "" : ", unchecked ", time,
                              indented(fmt::format("{:.2000}", replayed.remark), "  "));
    }
  }
  auto text = "\n" + (lines.size() > 1 ? align_columns(lines, "lrrl") + "\n" : "") + failures;
  if (!record.cut_short().empty()) {
    text +=
        printable(fmt::format("Past the limit of {} shapes of a kernel, or of {} in all, some were left out of: {}",
                              recording::most_shapes, recording::most_captures, fmt::join(record.cut_short(), ", "))) +
        "\n";
  }
  text += fmt::format("{} of {} replayed and passed. They hold {} of the application's data.\n", lines.size() - 1,
                      counted(all.size(), "kernel file"), format_bytes(static_cast<double>(record.data_bytes())));
  if (lines.size() > 1)
    text +=
        printable(fmt::format("To measure them: clgauge --kernel {}*.toml", shell_word((out / "").string()))) + "\n";
  return text;
}

}  // namespace

exit_code capture_command(const options& given) {
  const row_filter filter(given.filter);
  capture_folder folder(given.out);
  profile times;
  recording record(times, given.out, filter, given.data_limit);
  std::vector<capture_outcome> all;
  int status = 0;
  {
    const observed_run run(given.application, times, std::bind_front(&recording::answer, &record));
    status = run.status();
    all = outcomes_of(record.finish(), times);
    for (const auto& each : all) folder.write(each);
    if (all.empty()) {
      const auto absence = absence_of_work(times, run.used_opencl());
      spdlog::warn("{}",
                   absence.empty() ? "the application launched no kernel, or none that matches --filter" : absence);
    }
  }
  if (!all.empty()) {
    const stop_signals signals;
    const launcher how(given, signals);
    try {
      replay_all(how, audit_devices(how, times), folder, all);
    } catch (const interrupted&) {
      // A draft may be that of an attempt.
      for (const auto& each : all) {
        if (!each.replayed.passed) folder.write(each);
      }
    }
    std::fputs(report(all, times, record, given.out).c_str(), stderr);
  }
  return ending_like(status, folder.whole);
}

}  // namespace clgauge::cli
