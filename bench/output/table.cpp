#include "output/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "clgauge/base/text.hpp"
#include "output/markup.hpp"
#include "output/overview.hpp"
#include "output/remarks.hpp"

namespace clgauge::cli {
namespace {

cells line_of(const measurement& row, const std::string& unit, footnotes& notes) {
  const auto* const address = &row;
  auto remarks = warnings_of({&address, 1}, notes);
  if (row.unstable()) remarks.emplace_back("unstable");
  if (row.negligible()) remarks.emplace_back("too short to time");
  if (row.fits_cache) remarks.emplace_back("fits cache");
  std::ranges::move(particulars_of(row, true), std::back_inserter(remarks));
  const auto event = row.event_time ? time_text(*row.event_time, unit) : "-";
  return {row.name,
          row.negligible() ? "<" + time_text(row.shortest_meaningful(), unit) : event,
          time_text(row.host_time, unit),
          row.negligible() ? "" : rate_of(row, row.real_time()),
          rate_of(row, row.host_time),
          uncertainty_text(row),
          fmt::format("{}", fmt::join(remarks, ", "))};
}

std::string detailed_table(const run_result& run, const std::string& time_unit) {
  std::vector<cells> lines{{"row", "event", "host", "rate", "host rate", "±", "notes"}};
  footnotes notes;
  for (const auto& row : run.rows) lines.push_back(line_of(row, time_unit, notes));
  return align_columns(lines, "lrrrrrl") + notes.list();
}

std::string ranking_of(const measurement& row) {
  if (!row.tuning || row.tuning->ranking.empty()) return {};
  const auto& ranking = row.tuning->ranking;
  std::vector<cells> lines;
  lines.reserve(row.tuning->tried);
  for (const auto& each : ranking)
    lines.push_back({"", each.joules > 0 ? format_joules(each.joules) : format_nanoseconds(each.time),
                     fmt::format("{:.2f}x", each.cost() / ranking[0].cost()), to_string(each.tried)});
  for (const auto& each : row.tuning->rejected)
    lines.push_back({"", "rejected", "", to_string(each.tried) + ": " + each.fault.substr(0, each.fault.find('\n'))});
  for (const auto& each : row.tuning->unsupported) lines.push_back({"", "unsupported", "", to_string(each.tried)});
  return fmt::format("\n{}: {} of {} variants tried\n{}", printable(row.name), row.tuning->tried, row.tuning->variants,
                     align_columns(lines, "lrrl"));
}

std::string energy_table(const run_result& run) {
  std::vector<cells> lines{
      {"under sustained load", "power", "±", "a launch", "±", "work per joule", "sustained", "±", "burst", ""}};
  const auto reach = [](const repeated_figure& figure) { return percent_text(figure.range.high / figure.value - 1); };
  for (const auto& row : run.rows) {
    if (!row.energy) continue;
    const auto& [watts, joules, time, parts, throttled] = *row.energy;
    const auto rate_or_time = [&](double nanoseconds) {
      const auto rate = rate_of(row, nanoseconds);
      return rate.empty() ? format_nanoseconds(nanoseconds) : rate;
    };
    lines.push_back({row.name, format_rate(watts.value, "W"), reach(watts), format_joules(joules.value * parts),
                     reach(joules), replaced(rate_of(row, joules.value * 1e9), "/s", "/J"), rate_or_time(time.value),
                     reach(time), rate_or_time(row.real_time()), throttled.empty() ? "" : "throttled by " + throttled});
  }
  return lines.size() > 1 ? "\n" + align_columns(lines, "lrrrrrrrrl") : "";
}

}  // namespace

std::string heading(const device_info& device) {
  return printable(fmt::format("{} {} ({}; {}, driver {})", device.address(), device.name, device.type, device.platform,
                               device.driver));
}

std::string console_table(const run_result& run, const table_style& style) {
  auto text = heading(run.device) + "\n\n";
  if (!run.rows.empty()) {
    text += (style.details ? detailed_table(run, style.time_unit) : overview(run, style.time_unit, style.own_kernels)) +
            energy_table(run);
    for (const auto& row : run.rows) text += ranking_of(row);
    text += "\n";
  }
  if (!run.unmeasured.empty()) text += unmeasured_list(run.unmeasured) + "\n";
  return text;
}

std::string unmeasured_list(const std::vector<unmeasured_row>& rows) {
  const auto alike = [](const unmeasured_row& a, const unmeasured_row& b) {
    return a.outcome == b.outcome && a.reason == b.reason;
  };
  std::string text;
  for (auto first = rows.begin(); first != rows.end(); ++first) {
    if (std::any_of(rows.begin(), first, [&](const auto& earlier) { return alike(earlier, *first); })) continue;
    const auto others = std::count_if(first + 1, rows.end(), [&](const auto& later) { return alike(later, *first); });
    text += fmt::format("{}: {}{}\n{}", name_of(first->outcome), printable(first->name),
                        others > 0 ? fmt::format(" and {} more", others) : "", indented(first->reason, "    "));
  }
  return text;
}

std::string csv_table(const run_result& run, const std::string& time_unit, bool with_header) {
  const auto unit = time_unit.empty() ? "ns" : time_unit;
  const double scale = nanoseconds_in(unit);
  std::string text;
  if (with_header) {
    text =
        "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,error_occurred,error_"
        "message,timer,host_time,device\n";
  }
  const auto device = csv_text(run.device.address() + " " + run.device.name);
  for (const auto& row : run.rows) {
    const auto rate = [&](double amount) { return amount > 0 ? fmt::format("{:.6g}", row.per_second(amount)) : ""; };
    text += fmt::format("{},{},{:.6g},{:.6g},{},{},{},{},,,{},{:.6g},{}\n", csv_text(row.name), row.iterations,
                        row.real_time() / scale, row.cpu_time / scale, unit, rate(row.bytes), rate(row.flops + row.ops),
                        csv_text(row.label), row.event_timed ? "event" : "host", row.host_time / scale, device);
  }
  for (const auto& row : run.unmeasured)
    text += fmt::format("{},,,,,,,,true,{},,,{}\n", csv_text(row.name),
                        csv_text(name_of(row.outcome) + ": " + row.reason), device);
  return text;
}

}  // namespace clgauge::cli
