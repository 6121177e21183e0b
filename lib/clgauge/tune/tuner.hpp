// Chooses a row's variant on the device at hand. Only a variant that has passed the whole check is ever timed.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/timing_tools.hpp"
#include "clgauge/tune/compile_ahead.hpp"
#include "clgauge/tune/search.hpp"
#include "clgauge/tune/space.hpp"
#include "clgauge/workload/row.hpp"

namespace clgauge {

class tuner {
 public:
  /// `announce` is told each variant before it runs, so that a crash names its variant.
  tuner(timing_tools& tools, compile_ahead& ahead, std::function<void(const std::string&)> announce)
      : tools_(tools), bench_(tools.bench), ahead_(ahead), announce_(std::move(announce)) {}

  /// With this, the trials outlive the process.
  std::function<void(const trial_event&)> tell = [](const trial_event&) {};

  struct choice {
    variant chosen;
    std::optional<tuning_report> report;
  };

  /// A plain row's time, which saves trying that variant again.
  void note_plain(const row& subject, double time);

  /// If no variant works, throws what the first of them threw.
  choice choose(const row& subject, const row_request& request);

  /// The variants to check in place of tuning: all of them, or enough to try each value of each dimension.
  std::vector<variant> variants_to_check(const row& subject, bool exhaustive);

 private:
  /// Where a ceiling's search begins, at that size.
  variant start_of(const row& subject, std::size_t n);
  [[nodiscard]] const kernel_file& file_of(const row& subject) const;
  [[nodiscard]] std::size_t first_size(const row& subject) const;
  /// The time of one launch, and on request its joules. Sampling is cut short if it is far above `best`, in seconds.
  tuning_report::trial trial(const row& subject, const variant& candidate, double best, bool energy = false);
  /// A ceiling's size, unless a launch of that would come near a watchdog.
  std::size_t safe_size(const row& subject, std::size_t wanted);
  std::size_t grow(const row& subject, variant candidate);
  /// Where the search starts, and what it leaves out.
  [[nodiscard]] search_problem frame(const row& subject, const variant_space& space, const row_request& request) const;
  /// Sets `failure` if the variant does not work.
  tuning_report::trial attempt(const row& subject, const variant& candidate, double best, bool energy,
                               std::exception_ptr& failure);
  [[nodiscard]] seconds budget_of(const row_request& request) const;
  choice rank(const row& subject, std::size_t n, const row_request& request);

  timing_tools& tools_;
  workbench& bench_;
  compile_ahead& ahead_;
  std::function<void(const std::string&)> announce_;
  std::map<std::pair<const kernel_file*, std::size_t>, double> plain_times_;
  std::map<std::string, variant> winners_;  ///< by family, at the last size
};

}  // namespace clgauge
