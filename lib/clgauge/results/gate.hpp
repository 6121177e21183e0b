// What `ab` and `compare` find: a verdict for each row, and one outcome for the gate.
#pragma once

#include <span>
#include <variant>

#include "clgauge/analysis/verdict.hpp"
#include "clgauge/results/gate_rules.hpp"
#include "clgauge/results/model.hpp"

namespace clgauge {

/// A row that only one side measured. A removal is one that was declared.
enum class presence { added, missing, removed };

/// What the times say; or that there are none to compare; or how the row went wrong on the new side.
using finding = std::variant<verdict, presence, status>;

/// The word for it in a report.
std::string name_of(const finding& kind);

/// The note on a row whose sides were not timed by the same clock.
inline constexpr const char* timers_differ = "the timers differ, so these are the host's times";
/// The note on times from plain Google Benchmark files.
inline constexpr const char* not_checked = "unchecked: neither the work nor the clock was checked";

struct row_verdict {
  std::string name;
  finding kind = verdict::inconclusive;
  bool fails = false;  ///< whether or not the gate is strict
  std::string note;
  /// Only where both sides have a time.
  std::optional<judgement> judged;
  double base_time = 0, new_time = 0, threshold = 0;
  std::size_t units = 0;   ///< pairs of processes, or rounds of the new side
  bool one_sided = false;  ///< the other side has no row of its name
  bool in_joules = false;  ///< its times are nanojoules
  bool too_short = false;  ///< on both sides, so that no doubling would show
  /// Of its pairs of processes, unless one side alone was throttled.
  std::vector<double> log_ratios;

  [[nodiscard]] bool is(const finding& other) const { return kind == other; }
  /// Adds to the note.
  void remark(const std::string& text) { note += (note.empty() ? "" : "; ") + text; }
};

/// The same for rows that scatter alike if their times are.
std::string kind_of(const measurement& row);

/// The verdict on a row that both sides timed, with a note of what else differs between `before` and `after`.
row_verdict with_times(const measurement& before, const measurement& after, const judgement& found, double base_time,
                       double threshold, bool by_host);

/// What became of a row on one side.
struct row_state {
  bool measured = false;
  const unmeasured_row* unmeasured = nullptr;
};

/// The verdict on a row that at least one side did not measure; nothing if neither can.
std::optional<row_verdict> without_times(const std::string& name, row_state base, row_state changed,
                                         const gate_rules& rules);

std::vector<std::string> differences_of(const device_info& base, const device_info& changed);

/// One device's rows.
struct comparison {
  std::string device;
  std::vector<std::string> differences;  ///< of context
  bool complete = true;
  bool checked = true;
  std::vector<row_verdict> rows;
};

[[nodiscard]] bool fails(const row_verdict& row, const gate_rules& rules);

enum class gate_outcome { passed, failed, undecided };

/// The one source of every report's conclusion, and of the exit code.
struct gate_summary {
  gate_outcome outcome = gate_outcome::passed;
  std::string cause;             ///< why it is undecided, or compared nothing, or failed for no row's sake
  bool slower_together = false;  ///< it failed for that alone
  std::size_t compared = 0;      ///< rows that both sides measured, and that are long enough to time
  double mean_ratio = 1;         ///< geometric, of those
  /// The least slowdown, as a ratio, that it would have caught on this many rows: nine in ten, and then half.
  std::vector<std::pair<double, std::size_t>> catches;
};

gate_summary summary_of(std::span<const comparison> devices, const gate_rules& rules);

}  // namespace clgauge
