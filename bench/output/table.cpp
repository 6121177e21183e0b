#include "output/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "clgauge/base/text.hpp"
#include "output/columns.hpp"

namespace clgauge::cli {
namespace {

/// Reasons are long, so the table has a number and the reason stands once below it.
class footnotes {
 public:
  std::string mark(const std::string& text) {
    const auto at = std::ranges::find(texts_, text) - texts_.begin();
    if (at == std::ssize(texts_)) texts_.push_back(text);
    return fmt::format("[{}]", at + 1);
  }

  [[nodiscard]] std::string list() const {
    std::string text;
    for (std::size_t at = 0; at < texts_.size(); ++at) text += indented(fmt::format("[{}] {}", at + 1, texts_[at]), "");
    return text;
  }

 private:
  std::vector<std::string> texts_;
};

/// A pipeline's times in their order, or a sequence's shares from the largest.
cells phases_of(const measurement& row) {
  cells parts;
  if (!row.phases.contains(between_launches)) {
    for (const auto* phase : {"create", "upload", "kernel", "download", "release", "other"}) {
      if (row.phases.contains(phase))
        parts.push_back(fmt::format("{} {}", phase, format_nanoseconds(row.phases.at(phase))));
    }
    return parts;
  }
  std::multimap<double, std::string, std::greater<>> ranked;
  double total = 0;
  for (const auto& [name, time] : row.phases) total += ranked.emplace(time, name)->first;
  for (const auto& [time, name] : ranked) parts.push_back(fmt::format("{} {:.0f}%", name, 100 * time / total));
  return parts;
}

std::string remarks(const measurement& row, footnotes& notes) {
  cells parts;
  if (!row.event_timed)
    parts.push_back(row.timer_reason.empty() ? "host-timed" : "host-timed " + notes.mark(row.timer_reason));
  if (row.unstable()) parts.emplace_back("unstable");
  if (!row.throttled.empty()) parts.push_back("throttled " + notes.mark("by " + row.throttled));
  if (row.negligible()) parts.emplace_back("too short to time");
  if (!row.rate_reason.empty()) parts.push_back("no byte rate " + notes.mark(row.rate_reason));
  if (!row.label.empty()) parts.push_back(row.label);
  if (!row.per.empty()) parts.push_back("per " + row.per);
  if (row.fits_cache) parts.emplace_back("fits cache");
  if (row.limit) parts.push_back(fmt::format("{:.0f}% of {}", row.limit->share * 100, row.limit->bound));
  if (row.tuning) {
    const auto chosen = to_string(row.chosen);
    parts.push_back(chosen.empty() ? "as plain" : chosen);
    if (row.tuning->cut_short)
      parts.push_back(fmt::format("search cut short at {} of {} variants", row.tuning->tried, row.tuning->variants));
    if (const auto& rejected = row.tuning->rejected; !rejected.empty()) {
      parts.push_back(
          fmt::format("{} of {} variants rejected {}", rejected.size(), row.tuning->tried,
                      notes.mark(fmt::format("with {}: {}", to_string(rejected[0].tried), rejected[0].fault))));
    }
  }
  std::ranges::move(phases_of(row), std::back_inserter(parts));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string percent_text(double share) {
  const double percent = share * 100;
  return percent < 999.5 ? fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0) : ">999%";
}

cells line_of(const measurement& row, const std::string& unit, footnotes& notes) {
  const auto time = [&](double nanoseconds) {
    if (unit.empty()) return format_nanoseconds(nanoseconds);
    const double value = nanoseconds / nanoseconds_in(unit);
    return fmt::format("{:.{}f} {}", value, static_cast<int>(std::clamp(2 - std::floor(std::log10(value)), 0.0, 12.0)),
                       unit);
  };
  const auto host = time(row.host_time);
  if (row.negligible())
    return {row.name,           "<" + time(row.shortest_meaningful()), host, "", rate_of(row, row.host_time), "",
            remarks(row, notes)};
  return {row.name,
          row.event_time ? time(*row.event_time) : "-",
          host,
          rate_of(row, row.real_time()),
          rate_of(row, row.host_time),
          row.iterations == 1 ? "?" : percent_text(row.uncertainty()),
          remarks(row, notes)};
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

/// Quoted, and not a formula to a spreadsheet.
std::string csv_text(const std::string& text) {
  const auto plain = trimmed(printable(text));
  std::ostringstream out;
  out << std::quoted(plain.find_first_of("=+-@") == 0 ? "'" + plain : plain, '"', '"');
  return out.str();
}

}  // namespace

std::string heading(const device_info& device) {
  return printable(fmt::format("{} {} ({}; {}, driver {})", device.address(), device.name, device.type, device.platform,
                               device.driver));
}

std::string rate_of(const measurement& row, double nanoseconds) {
  const auto rate = [&](double amount, std::string_view unit) { return format_rate(amount / nanoseconds * 1e9, unit); };
  // No device is bound by its memory at more than a few operations for each byte.
  const bool arithmetic = row.limit ? row.limit->bound == "arithmetic" : row.flops + row.ops > 4 * row.bytes;
  if (!arithmetic) return row.bytes > 0 ? rate(row.bytes, "B/s") : "";
  return row.flops > 0 ? rate(row.flops, "FLOP/s") : rate(row.ops, "OP/s");
}

std::string console_table(const run_result& run, const std::string& time_unit) {
  std::vector<cells> lines{{"row", "event", "host", "rate", "host rate", "±", "notes"}};
  footnotes notes;
  std::string rankings;
  for (const auto& row : run.rows) {
    lines.push_back(line_of(row, time_unit, notes));
    rankings += ranking_of(row);
  }
  auto text = heading(run.device) + "\n\n";
  if (!run.rows.empty()) text += align_columns(lines, "lrrrrrl") + notes.list() + energy_table(run) + rankings + "\n";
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
