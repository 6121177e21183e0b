#include "output/profile_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/base/text.hpp"
#include "output/columns.hpp"

namespace clgauge::cli {
namespace {

constexpr std::size_t most_lines = 25;

std::string duration_text(std::uint64_t nanoseconds, std::uint64_t count = 1) {
  return format_nanoseconds(static_cast<double>(nanoseconds) / static_cast<double>(count));
}

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{:.1f}%",
                     100.0 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1)));
}

cells line_of(const profile& times, const profiled_device& device, const command_class& own,
              const command_totals& totals, std::uint64_t whole) {
  const bool launch = own.kind == command_kind::launch;
  auto size = launch ? fmt::format("{}", fmt::join(extents_of(own.global), "x"))
                     : format_bytes(static_cast<double>(own.global[0]));
  if (own.local[0] > 0) size += fmt::format(" in {}", fmt::join(extents_of(own.local), "x"));
  if (own.global[0] == 0) size = own.kind == command_kind::unmap ? "" : "other sizes";
  cells line{launch ? fmt::format("{:.60}", printable(times.kernels[own.kernel].name)) : name_of(own.kind), size,
             std::to_string(totals.count)};
  if (!device.is_timed(own.kind)) return line;
  const double rate = device.rate_of(own.kind, totals);
  line.insert(line.end(),
              {duration_text(totals.time), share_text(totals.time, whole), duration_text(totals.time, totals.count),
               launch ? duration_text(totals.shortest) : (rate > 0 ? format_rate(rate, "B/s") : "")});
  return line;
}

std::string device_report(const profile& times, const profiled_device& device) {
  const auto ranking = device.ranking();
  std::uint64_t whole = 0;
  for (const auto& [own, totals] : ranking) whole += device.is_timed(own.kind) ? totals.time : 0;
  auto text =
      printable(fmt::format("{} ({}, driver {})", device.info.name, device.info.platform, device.info.driver)) + "\n";
  for (const bool launches : {true, false}) {
    std::vector<cells> lines{{launches ? "kernel, unchecked" : "transfer, unchecked", "size", "count", "time", "share",
                              "mean", launches ? "shortest" : "rate", ""}};
    std::size_t count = 0;
    for (const auto& [own, totals] : ranking) {
      if ((own.kind == command_kind::launch) != launches || ++count > most_lines) continue;
      lines.push_back(line_of(times, device, own, totals, whole));
      lines.back().emplace_back();
    }
    if (count > 0) text += "\n" + align_columns(lines, "llrrrrrl");
    if (count > most_lines) text += fmt::format("and {} more; --out FILE.json has all\n", count - most_lines);
  }
  if (!device.clock_fault.empty())
    return text +
           fmt::format("\nNo time is shown, since the clock failed its audit: {}.\n", printable(device.clock_fault));
  if (!device.transfer_clock_fault.empty())
    return text + fmt::format("\nTransfers have no time, since {}.\n", printable(device.transfer_clock_fault));
  return text + fmt::format("\nThe device stood idle for {} of the {} from its first command to its last ({}).\n",
                            duration_text(device.busy.idle()), duration_text(device.busy.span()),
                            share_text(device.busy.idle(), device.busy.span()));
}

}  // namespace

std::string profile_report(const profile& times) {
  std::string text;
  for (const auto& device : times.devices) {
    if (!device.commands.empty()) text += "\n" + device_report(times, device);
  }
  return text + fmt::format("The application ran for {}, and spent {} on {}.\n", format_time(times.duration),
                            format_time(times.build_time), counted(times.builds, "build"));
}

std::string absence_of_work(const profile& times, bool used_opencl) {
  if (!std::ranges::all_of(times.devices, [](const profiled_device& each) { return each.commands.empty(); })) return {};
  if (used_opencl) return "the application loaded OpenCL, but completed no launch or transfer";
  return "the application made no OpenCL call. If it should have, it may clear its environment, or use ocl-icd before "
         "2.3";
}

}  // namespace clgauge::cli
