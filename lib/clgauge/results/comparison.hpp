// A verdict for each row of two sides, from stored runs or from `ab`.
#pragma once

#include <regex>
#include <span>
#include <variant>

#include "clgauge/analysis/verdict.hpp"
#include "clgauge/results/model.hpp"

namespace clgauge {

/// The change that matters, as a share: overall, and for rows by pattern.
struct thresholds {
  double overall = 0.05;
  std::vector<std::pair<std::regex, double>> by_pattern;  ///< the last that matches counts

  /// Takes "5" or "REGEX=20", in percent. Throws input_error.
  void add(const std::string& text);
  [[nodiscard]] double of(const std::string& row) const;
};

/// A row that only one side measured.
enum class presence { added, missing };

/// What the times say; or that there are none to compare; or how the row went wrong on the new side.
using finding = std::variant<verdict, presence, status>;

/// The word for it in a report.
std::string name_of(const finding& kind);

/// The note on a row whose sides were not timed by the same clock.
inline constexpr const char* timers_differ = "the timers differ, so these are the host's times";

struct row_verdict {
  std::string name;
  finding kind = verdict::inconclusive;
  bool fails = false;  ///< whether or not the gate is strict
  std::string note;
  /// Only where both sides have a time.
  std::optional<judgement> judged;
  double base_time = 0, new_time = 0, threshold = 0;
  std::size_t units = 0;  ///< pairs of processes, or rounds of the new side

  [[nodiscard]] bool is(const finding& other) const { return kind == other; }
  void decide(const judgement& found);
  /// Adds to the note.
  void remark(const std::string& text) { note += (note.empty() ? "" : "; ") + text; }
};

struct comparison {
  std::string device;
  std::vector<std::string> differences;  ///< of context
  bool complete = true;
  std::vector<row_verdict> rows;
};

[[nodiscard]] bool fails(const row_verdict& row, bool strict);
[[nodiscard]] bool passes(std::span<const comparison> devices, bool strict);

/// What became of a row on one side.
struct row_state {
  bool measured = false;
  const unmeasured_row* unmeasured = nullptr;
};

/// The verdict on a row that at least one side did not measure; nothing if neither can.
std::optional<row_verdict> without_times(const std::string& name, row_state base, row_state changed);

std::vector<std::string> differences_of(const device_info& base, const device_info& changed);

/// Each side is any number of runs, of any devices. Throws input_error if they have no row in common.
std::vector<comparison> compare_runs(const std::vector<run_result>& base, const std::vector<run_result>& changed,
                                     const thresholds& limits);

}  // namespace clgauge
