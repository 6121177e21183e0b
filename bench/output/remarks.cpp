#include "output/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "clgauge/base/text.hpp"

namespace clgauge::cli {
namespace {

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

}  // namespace

std::string footnotes::mark(const std::string& text) {
  const auto at = std::ranges::find(texts_, text) - texts_.begin();
  if (at == std::ssize(texts_)) texts_.push_back(text);
  return fmt::format("[{}]", at + 1);
}

std::string footnotes::list() const {
  std::string text;
  for (std::size_t at = 0; at < texts_.size(); ++at) text += indented(fmt::format("[{}] {}", at + 1, texts_[at]), "");
  return text;
}

cells warnings_of(std::span<const measurement* const> rows, footnotes& notes) {
  const auto last = [&](auto applies) -> const measurement* {
    const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const measurement* row) { return applies(*row); });
    return found == rows.rend() ? nullptr : *found;
  };
  cells parts;
  if (const auto* row = last([](const auto& each) { return !each.event_timed; }))
    parts.push_back(row->timer_reason.empty() ? "host-timed" : "host-timed " + notes.mark(row->timer_reason));
  if (const auto* row = last([](const auto& each) { return !each.throttled.empty(); }))
    parts.push_back("throttled " + notes.mark("by " + row->throttled));
  if (const auto* row = last([](const auto& each) { return !each.rate_reason.empty(); }))
    parts.push_back("no byte rate " + notes.mark(row->rate_reason));
  if (const auto* row = last([](const auto& each) { return !each.label.empty(); })) parts.push_back(row->label);
  if (const auto* row = last([](const auto& each) { return !each.per.empty(); })) parts.push_back("per " + row->per);
  if (const auto* row = last([](const auto& each) { return each.tuning && each.tuning->cut_short; })) {
    const auto search = row->tuning.value_or(tuning_report{});
    parts.push_back(fmt::format("search cut short at {} of {} variants", search.tried, search.variants));
  }
  if (const auto* row = last([](const auto& each) { return each.tuning && !each.tuning->rejected.empty(); })) {
    const auto search = row->tuning.value_or(tuning_report{});
    const auto& first = search.rejected.front();
    parts.push_back(fmt::format("{} of {} variants rejected {}", search.rejected.size(), search.tried,
                                notes.mark(fmt::format("with {}: {}", to_string(first.tried), first.fault))));
  }
  return parts;
}

cells particulars_of(const measurement& row, bool with_variant) {
  cells parts;
  if (row.limit) parts.push_back(fmt::format("{:.0f}% of {}", row.limit->share * 100, row.limit->bound));
  if (row.tuning && with_variant) parts.push_back(to_string(row.chosen).empty() ? "as plain" : to_string(row.chosen));
  std::ranges::move(phases_of(row), std::back_inserter(parts));
  return parts;
}

std::string percent_text(double share) {
  const double percent = share * 100;
  return percent < 999.5 ? fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0) : ">999%";
}

std::string uncertainty_text(const measurement& row) {
  if (row.negligible()) return "";
  return row.iterations == 1 ? "?" : percent_text(row.uncertainty());
}

std::string number_text(double value) {
  return fmt::format("{:.{}f}", value,
                     static_cast<int>(std::clamp(2 - std::floor(std::log10(value * 1.0005)), 0.0, 12.0)));
}

std::string time_text(double nanoseconds, const std::string& unit) {
  return unit.empty() ? format_nanoseconds(nanoseconds) : number_text(nanoseconds / nanoseconds_in(unit)) + " " + unit;
}

counted_work work_of(const measurement& row) {
  // No device is bound by its memory at more than a few operations for each byte.
  const bool arithmetic = row.limit ? row.limit->bound == "arithmetic" : row.flops + row.ops > 4 * row.bytes;
  if (!arithmetic) return {row.bytes, "B/s"};
  return row.flops > 0 ? counted_work{row.flops, "FLOP/s"} : counted_work{row.ops, "OP/s"};
}

std::string rate_of(const measurement& row, double nanoseconds) {
  const auto [amount, unit] = work_of(row);
  return amount > 0 ? format_rate(amount / nanoseconds * 1e9, unit) : "";
}

}  // namespace clgauge::cli
