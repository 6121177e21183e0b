// What a run found, as plain values. Times are in nanoseconds, for one unit of work.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clgauge/analysis/intervals.hpp"
#include "clgauge/base/check_report.hpp"
#include "clgauge/base/variant.hpp"
#include "clgauge/device/info.hpp"

namespace clgauge {

/// How this build times rows. Event times of two methods cannot be compared; the host's times can.
inline constexpr int timing_method = 2;
/// Stands for that of a plain Google Benchmark file, for which nothing was checked.
inline constexpr int unchecked_method = 0;

/// The phase of a sequence that is none of its kernels.
inline constexpr const char* between_launches = "between launches";

struct tuning_report {
  /// One with neither a time nor a fault was beyond the device's limits.
  struct trial {
    variant tried;
    double time = 0;
    std::string fault;
    double joules = 0;  ///< of a launch, if the search is for those

    /// What the search keeps low: joules, or else seconds.
    [[nodiscard]] double cost() const { return joules > 0 ? joules : time * 1e-9; }
  };

  std::size_t variants = 0;
  std::size_t tried = 0;
  std::vector<trial> ranking;      ///< the best first
  std::vector<trial> rejected;     ///< those that failed to build or to pass the check, crashed or hung
  std::vector<trial> unsupported;  ///< with these three lists, each variant that was tried is in one
  bool cut_short = false;          ///< by its budget, or by an interruption
  std::string options;             ///< all that the chosen variant is built with

  /// A variant has the best of its trials, unless one of them had none.
  static tuning_report of(std::size_t variants, const std::vector<trial>& trials);
};

/// A search tells of each trial as it begins, and again as it ends.
struct trial_event {
  std::size_t variants = 0;
  tuning_report::trial latest;
  bool ended = false;
};

/// A kernel's rate as a share of the ceiling that limits it.
struct roofline {
  std::string bound;  ///< "memory" or "arithmetic"
  double share = 0;
};

/// The median of its rounds, with a 95% interval. That of one round spans its two halves.
struct repeated_figure {
  double value = 0;
  interval range;
  std::vector<double> rounds;
};

/// A row under sustained load.
struct energy_report {
  repeated_figure watts, joules, time;
  double parts = 1;  ///< the units of work in one launch
  std::string throttled;
};

/// What the system told of the device during a run.
struct telemetry_report {
  std::string sensor;
  std::map<std::string, interval> ranges;  ///< as sensor_readings has them
  std::optional<std::size_t> other_processes;
  std::optional<double> cpu_quota;
  double memory_limit = 0;
};

/// What sums up the samples of a visit, and the visits of a round.
enum class statistic { median, lower_quartile };

constexpr double share_of(statistic summary) { return summary == statistic::median ? 0.5 : 0.25; }

/// A row that passed its check: in one visit, in one round, or over all of them.
struct measurement {
  std::string name;
  std::size_t iterations = 0;
  bool event_timed = false;
  std::string timer_reason;          ///< what was wrong with the device's clock
  std::optional<double> event_time;  ///< only from a clock that passed its audit
  std::optional<double> queue_time;
  double host_time = 0;
  double cpu_time = 0;
  interval range;
  std::vector<double> rounds;
  std::vector<double> round_cpu_times;  ///< not stored
  std::vector<double> samples;          ///< on request: each one's time, round after round
  std::map<std::string, double> phases;

  double bytes = 0, flops = 0, ops = 0;
  std::vector<std::size_t> inputs, outputs;  ///< the bytes of each of a kernel's arrays
  std::string per;                           ///< the unit of work, where that is not one launch or transfer
  bool in_joules = false;                    ///< an energy_row whose times are nanojoules
  std::string label;
  std::string flop_type;
  bool fits_cache = false;
  variant chosen;
  check_report check;
  std::optional<tuning_report> tuning;
  std::optional<roofline> limit;
  statistic summary = statistic::median;  ///< of `real_time`
  std::size_t visits = 0;
  std::string rate_reason;  ///< why it has no bytes
  std::string throttled;    ///< by what
  std::optional<energy_report> energy;
  double visit_variance = 0;  ///< of the logarithm of a round's figure, as its visits show it; not stored

  [[nodiscard]] double real_time() const { return event_timed ? event_time.value_or(host_time) : host_time; }
  [[nodiscard]] double per_second(double amount) const { return amount > 0 ? amount / real_time() * 1e9 : 0; }
  /// How far the interval reaches above the figure, as a share of it.
  [[nodiscard]] double uncertainty() const { return range.high / real_time() - 1; }
  [[nodiscard]] bool unstable() const { return uncertainty() > 0.25 && !negligible(); }
  /// A shorter event is mostly the taking of its own two timestamps, or a driver's note that nothing needs to move.
  [[nodiscard]] double shortest_meaningful() const {
    return !event_timed || !per.empty() ? 0 : (label == zero_copy_label ? 1000 : 100);
  }
  /// What a comparison goes by, so that two negligible times are equal.
  [[nodiscard]] double meaningful(double time) const { return std::max(time, shortest_meaningful()); }
  [[nodiscard]] bool negligible() const { return real_time() < shortest_meaningful(); }
};

enum class status { unsupported, wrong, failed, crashed, timed_out, interrupted };

std::string name_of(status outcome);

struct unmeasured_row {
  std::string name;
  status outcome = status::failed;
  std::string reason;
  std::optional<tuning_report> tuning = {};  ///< of a search that was interrupted
};

struct host_info {
  struct cache {
    std::string type;
    int level = 0, size = 0, num_sharing = 0;
  };

  std::string name;
  int cpus = 0;
  int mhz = 0;
  std::vector<cache> caches;
  std::vector<double> load_average;
};

struct run_settings {
  std::string filter, cache, tune;
  std::vector<std::size_t> sizes;
  std::vector<std::string> kernels;
  std::size_t rounds = 0;
};

/// How a result is written, as Google Benchmark's flags ask for it.
struct result_layout {
  /// What stands for a row: one entry; one for each round, and their aggregates; or only those.
  enum class entries { one, repetitions, aggregates };

  entries rows = entries::one;
  std::string time_unit;  ///< empty: nanoseconds in a file, and whatever fits in a table
};

/// Of "ns", "us", "ms" or "s". Throws input_error.
double nanoseconds_in(std::string_view unit);

/// One device's run.
struct run_result {
  std::string file;  ///< that it was read from
  std::string date;
  std::string version;
  int method = timing_method;
  std::string label;
  bool complete = true;
  double duration = 0;    ///< in seconds
  double other_load = 0;  ///< the cores that other programs kept busy meanwhile
  run_settings settings;
  host_info host;
  device_info device;
  theoretical_limits limits;
  std::size_t measured_cache_bytes = 0;
  telemetry_report telemetry;
  std::vector<measurement> rows;
  std::vector<unmeasured_row> unmeasured;

  [[nodiscard]] const measurement* find(std::string_view name) const;
};

/// One round from its visits, each of which counts the same.
measurement merge_visits(const std::vector<measurement>& visits);

/// One row from its rounds: the medians of their figures, and an interval from their scatter.
measurement merge_rounds(const std::vector<measurement>& rounds);

/// What a gate holds against each other beside a row's time: its nanojoules, and its time under sustained load.
inline constexpr std::array<const char*, 2> energy_suffixes{"/energy", "/sustained"};
/// That figure of a row with an energy report, as if it were the time of a row with that suffix.
measurement energy_row(const measurement& row, std::size_t suffix);
/// Adds those of each row that has an energy report.
void append_energy_rows(std::vector<measurement>& rows);

/// For a row whose `bytes` are only the sizes of its buffers: drops them if the device cannot have moved that many.
void drop_impossible_bytes(measurement& row, const device_info& device);

/// Holds each kernel row against the run's own ceilings, where it has them.
void place_on_roofline(run_result& run);

}  // namespace clgauge
