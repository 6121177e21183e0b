#include "output/overview.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "clgauge/base/text.hpp"
#include "clgauge/results/row_name.hpp"
#include "output/remarks.hpp"

namespace clgauge::cli {
namespace {

constexpr std::size_t page_width = 120;
constexpr std::size_t most_columns = 9;

/// The rows whose names differ only in their size.
struct family {
  std::string title;
  std::map<std::size_t, const measurement*> measured;
  std::map<std::size_t, status> unmeasured;
  std::set<std::size_t> sizes;
};

/// Those that have a measured row, in the order of the run.
std::vector<family> families_of(const run_result& run) {
  const auto title_of = [](const row_name& name) { return name.family + (name.cold ? ", cold" : ""); };
  std::vector<family> families;
  std::map<std::string, std::size_t> places;
  for (const auto& row : run.rows) {
    const auto name = row_name::of(row.name);
    const auto [place, added] = places.emplace(title_of(name), families.size());
    auto& own = added ? families.emplace_back(family{place->first}) : families[place->second];
    own.measured[name.size] = &row;
    own.sizes.insert(name.size);
  }
  for (const auto& row : run.unmeasured) {
    const auto name = row_name::of(row.name);
    if (const auto place = places.find(title_of(name)); place != places.end()) {
      families[place->second].unmeasured[name.size] = row.outcome;
      families[place->second].sizes.insert(name.size);
    }
  }
  return families;
}

/// A table whose lines end in their warnings, and in as many particulars as fit the page.
class noted_table {
 public:
  explicit noted_table(cells headings) { add(std::move(headings), {"notes"}, {}); }

  void add(cells figures, cells warnings, cells particulars) {
    figures.emplace_back();
    lines_.push_back(std::move(figures));
    notes_.emplace_back(std::move(warnings), std::move(particulars));
  }

  std::string text(std::size_t left_aligned) && {
    if (lines_.size() == 1) return "";
    auto alignment = std::string(left_aligned, 'l').append(lines_[0].size() - left_aligned - 1, 'r') + 'l';
    const auto notes_start = letters(split(align_columns(lines_, alignment), '\n').front()) + 2;
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      auto& [shown, particulars] = notes_[at];
      const auto joined = [&parts = shown] { return fmt::format("{}", fmt::join(parts, ", ")); };
      for (const auto& each : particulars) {
        shown.push_back(each);
        const auto reserve = &each == &particulars.back() ? 0 : letters(", …");
        if (notes_start + letters(joined()) + reserve <= page_width) continue;
        shown.back() = "…";
        break;
      }
      lines_[at].back() = joined();
    }
    return align_columns(lines_, alignment) + "\n";
  }

 private:
  std::vector<cells> lines_;
  std::vector<std::pair<cells, cells>> notes_;
};

/// One unit for all of a line's figures.
struct line_unit {
  std::string name;
  double size = 1;
  bool is_rate = false;
};

line_unit unit_of_times(const std::vector<const measurement*>& rows, const std::string& given) {
  if (!given.empty()) return {given, nanoseconds_in(given)};
  const double longest = (*std::ranges::max_element(rows, {}, &measurement::real_time))->real_time();
  return longest < 1e8 ? line_unit{"µs", 1e3} : line_unit{"ms", 1e6};
}

line_unit unit_of_rates(const measurement& largest) {
  const auto [amount, unit] = work_of(largest);
  return largest.per_second(amount) < 1e9 ? line_unit{"M" + unit, 1e6, true} : line_unit{"G" + unit, 1e9, true};
}

class overview_writer {
 public:
  overview_writer(const run_result& run, std::string time_unit, bool own_kernels)
      : time_unit_(std::move(time_unit)), own_kernels_(own_kernels) {
    std::vector<family> alike;
    noted_table single({"row", "time", "rate", "±"});
    for (auto& each : families_of(run)) {
      if (each.sizes.size() == 1) {
        add_single(single, *each.measured.begin()->second);
        continue;
      }
      if (!alike.empty() && alike.back().sizes != each.sizes) write_by_size(std::exchange(alike, {}));
      alike.push_back(std::move(each));
    }
    if (!alike.empty()) write_by_size(alike);
    text += std::move(single).text(1);
    text.pop_back();
    text += legend() + notes_.list();
  }

  std::string text;

 private:
  std::string marks_of(const measurement& row) {
    std::string marks;
    if (row.negligible()) marks += *used_.emplace("<").first;
    if (row.unstable()) marks += *used_.emplace("~").first;
    return marks;
  }

  [[nodiscard]] std::string legend() const {
    cells parts;
    for (const auto& [mark, meaning] : {std::pair("<", "too short to time"),
                                        {"~", "unstable"},
                                        {"-", "no figure"},
                                        {"±", "95% interval, at the largest size"}}) {
      if (used_.contains(mark)) parts.push_back(fmt::format("{} {}", mark, meaning));
    }
    parts.emplace_back("more: --details");
    return fmt::format("{}\n", fmt::join(parts, "; "));
  }

  void add_single(noted_table& table, const measurement& row) {
    const auto rate = row.negligible() ? "" : rate_of(row, row.real_time());
    const auto* const address = &row;
    auto warnings = warnings_of({&address, 1}, notes_);
    if (row.fits_cache) warnings.emplace_back("fits cache");
    table.add(
        {row.name, marks_of(row) + time_text(row.meaningful(row.real_time()), time_unit_), rate, uncertainty_text(row)},
        warnings, particulars_of(row, own_kernels_));
  }

  std::string cell(const family& own, std::size_t size, const line_unit& unit) {
    if (const auto lost = own.unmeasured.find(size); lost != own.unmeasured.end())
      return lost->second == status::unsupported ? *used_.emplace("-").first : name_of(lost->second);
    const auto& row = *own.measured.at(size);
    if (!unit.is_rate) return marks_of(row) + number_text(row.meaningful(row.real_time()) / unit.size);
    if (row.negligible()) return marks_of(row);
    const auto counted = unit.name.substr(1);
    const double rate = row.per_second(counted == "B/s" ? row.bytes : row.flops + row.ops);
    return rate > 0 ? marks_of(row) + number_text(rate / unit.size) : *used_.emplace("-").first;
  }

  void add_family(noted_table& table, const family& own, std::span<const std::size_t> sizes) {
    std::vector<const measurement*> rows;
    for (const auto size : sizes) {
      if (own.measured.contains(size)) rows.push_back(own.measured.at(size));
    }
    if (rows.empty()) return;
    const auto line = [&](const std::string& title, const line_unit& unit, const std::string& uncertainty) {
      cells figures{title, unit.name};
      for (const auto size : sizes) figures.push_back(cell(own, size, unit));
      figures.push_back(uncertainty);
      return figures;
    };
    const auto& largest = *rows.back();
    const bool has_rate = work_of(largest).amount > 0;
    const bool times_first = own_kernels_ || !time_unit_.empty() || !has_rate;
    const auto first = times_first ? unit_of_times(rows, time_unit_) : unit_of_rates(largest);
    used_.emplace("±");
    auto warnings = warnings_of(rows, notes_);
    const auto cached = std::find_if(rows.rbegin(), rows.rend(), std::mem_fn(&measurement::fits_cache));
    if (cached != rows.rend()) {
      warnings.push_back(notes_.mark(fmt::format("up to {} the data fits the cache, so the rate is not the memory's",
                                                 format_size(row_name::of((*cached)->name).size))));
    }
    table.add(line(own.title, first, uncertainty_text(largest)), warnings, particulars_of(largest, own_kernels_));
    if (times_first && has_rate) table.add(line("", unit_of_rates(largest), ""), {}, {});
  }

  /// For families of the same sizes.
  void write_by_size(const std::vector<family>& families) {
    const std::vector all(families[0].sizes.begin(), families[0].sizes.end());
    for (std::size_t first = 0; first < all.size(); first += most_columns) {
      const auto sizes = std::span(all).subspan(first, std::min(most_columns, all.size() - first));
      cells headings{"rows", ""};
      std::ranges::transform(sizes, std::back_inserter(headings), format_size);
      headings.emplace_back("±");
      noted_table table(std::move(headings));
      for (const auto& each : families) add_family(table, each, sizes);
      text += std::move(table).text(2);
    }
  }

  std::string time_unit_;
  bool own_kernels_;
  footnotes notes_;
  std::set<std::string> used_;
};

}  // namespace

std::string overview(const run_result& run, const std::string& time_unit, bool own_kernels) {
  return overview_writer(run, time_unit, own_kernels).text;
}

}  // namespace clgauge::cli
