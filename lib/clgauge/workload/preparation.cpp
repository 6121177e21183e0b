#include "clgauge/workload/preparation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/platform/process.hpp"
#include "clgauge/spec/arguments.hpp"
#include "clgauge/verify/validate.hpp"
#include "clgauge/workload/bound_launches.hpp"
#include "clgauge/workload/type_probe.hpp"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t shown_output = 4 * kibi;

/// The workers of a run follow one another, and each finds what an earlier one has made, or failed to.
fs::path make_data(workbench& bench, const kernel_file& file, std::size_t n) {
  auto command = file.data_command;
  command.push_back(std::to_string(n));
  const auto shown = fmt::format("{}: the data command `{} DIRECTORY`", file.data_origin, fmt::join(command, " "));
  auto directory =
      bench.data_directory / fingerprint(fmt::format("{}\n{}", file.folder.string(), fmt::join(command, "\n")));
  const auto outcome = fs::path(directory) += ".outcome", output = fs::path(directory) += ".output";
  if (!fs::exists(outcome)) {
    if (fs::create_directory(bench.data_directory)) fs::permissions(bench.data_directory, fs::perms::owner_all);
    if (!fs::create_directory(directory)) throw input_error(shown + " did not finish");
    bench.announce(fmt::format("the data command {}", fmt::join(command, " ")));
    command.push_back(directory.string());
    replace_file(outcome, run_to_end(command, file.folder, output));
    bench.announce("");
  }
  if (const auto failure = read_file(outcome, mebi); !failure.empty()) {
    const auto text = fs::exists(output) ? read_file(output, gibi) : "";
    throw input_error(trimmed(
        fmt::format("{} {}\n{}", shown, failure, text.substr(text.size() - std::min(text.size(), shown_output)))));
  }
  return directory;
}

void add_data(const fs::path& directory, kernel_file& file) {
  std::vector<std::string> usable;
  for (auto& each : file.arguments) {
    if (!each.in_device_memory()) continue;
    const auto input = directory / usable.emplace_back(each.name + ".npy");
    const auto expected = directory / usable.emplace_back(each.name + ".expected.npy");
    if ((fs::exists(input) && each.is_read()) || (fs::exists(expected) && !each.expect.empty()))
      throw input_error(fmt::format("{}: the data command saves what the file gives '{}' too; leave one of them out",
                                    each.origin, each.name));
    if (fs::exists(input)) each.file = {input};
    if (fs::exists(expected))
      each.expect.push_back(
          {.kind = expectation::form::file, .file = {expected}, .allowed = each.data_tolerance, .origin = each.origin});
    if (!each.is_read() && !each.is_written())
      throw input_error(
          fmt::format("{0}: the data command saved neither {1}.npy nor {1}.expected.npy; if it need not, add a fill, "
                      "an expect or scratch = true",
                      each.origin, each.name));
  }
  // A misspelt name would leave an output unchecked.
  for (const auto& entry : fs::directory_iterator(directory)) {
    if (const auto name = entry.path().filename().string();
        name.ends_with(".expected.npy") && !std::ranges::contains(usable, name))
      throw input_error(fmt::format("{}: the data command saved {}, which is for no buffer{}", file.data_origin, name,
                                    suggestion(name, usable)));
  }
  file.data_command.clear();
  require_roles(file, file.origin);
}

void add_layout(workbench& bench, const kernel_file& file, std::size_t n, argument& buffer) {
  const auto program = program_of(file, bench.facts, n);
  const auto layout = layout_of(bench, program, std::exchange(buffer.type_name, ""), buffer.origin);
  buffer.type = layout->arithmetic().value_or(value_type{scalar_type::u8});
  if (!layout->arithmetic()) buffer.layout = layout;
}

}  // namespace

std::shared_ptr<const kernel_file> prepared(workbench& bench, const std::shared_ptr<const kernel_file>& file,
                                            std::size_t n) {
  if (file->is_prepared()) return file;
  const std::pair key(file, file->data_command.empty() ? 0 : n);
  if (!bench.prepared_files.contains(key)) {
    auto whole = std::make_shared<kernel_file>(*file);
    whole->pipeline.reset();
    require_features(bench.device.info(), *file);
    if (!whole->data_command.empty()) add_data(make_data(bench, *file, n), *whole);
    for (auto& each : whole->arguments) {
      if (each.in_device_memory() && !each.type_name.empty()) add_layout(bench, *whole, n, each);
    }
    validate(*whole, n);
    bench.prepared_files[key] = whole;
  }
  return bench.prepared_files.at(key);
}

}  // namespace clgauge
