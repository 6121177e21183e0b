// Has other processes compile the variants that are soon to be tried, for as long as that pays. They hand nothing over:
// this process builds each variant again, from the driver's cache.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "clgauge/workload/row.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// What a worker asks of the pool of compilers.
struct compile_request {
  /// `await` returns once `awaited` is compiled, `pause` once no compiler runs, and `cancel` once none has work.
  enum class action { await, pause, resume, cancel };

  action wanted = action::await;
  variant awaited;
  std::vector<variant> upcoming;  ///< to add to the queue first
  std::size_t compilers = 0;      ///< the most that are worth starting
};

/// What a compiler does with a variant. Returns the CPU time that it took.
seconds compile_variant(workbench& bench, const row& subject, const variant& chosen);

class compile_ahead {
 public:
  explicit compile_ahead(workbench& bench) : bench_(bench) {}

  /// Answers `await` with what compile_variant returned, or else with 0. Without it, nothing is compiled ahead.
  std::function<seconds(const compile_request&)> ask;

  /// The variant will be made after those that were expected before it, and about `to_come` more after it.
  void expect(const row& subject, const variant& chosen, std::size_t to_come);
  /// The variant's workload, once any compiler is done with it.
  std::unique_ptr<workload> make(const row& subject, const variant& chosen);
  /// After its launches: the compiling that the first of them waited for, and the bytes of its buffers.
  void note(seconds at_launch, std::size_t footprint);
  /// Drops what is still expected.
  void cancel();

  /// Whether compilers are at work on cores, or on memory, that the device uses too.
  [[nodiscard]] bool disturbs_device() const { return queued_ > 0 && bench_.device.info().unified_memory; }
  /// Runs `sample` while they stand still.
  void undisturbed(const std::function<void()>& sample) const;

 private:
  [[nodiscard]] std::size_t compilers_wanted() const;
  void await(const variant& chosen);

  workbench& bench_;
  std::set<std::string> programs_;  ///< that have been expected
  std::vector<variant> upcoming_;   ///< not yet told to the pool
  std::size_t queued_ = 0;          ///< told, and not yet awaited
  std::size_t to_come_ = 0;
  std::size_t footprint_ = 0;
  bool needs_buffers_ = false;
  seconds building_{};   ///< what this process spent on building the last variant
  seconds elsewhere_{};  ///< what a compiler spent on it
  seconds typical_{};    ///< 0 while it does not pay
  seconds spent_{};
  /// A build from a driver's cache takes less.
  seconds least_worthwhile_{0.05};
  int vain_ = 0;  ///< builds in a row that a compiler did not shorten
};

}  // namespace clgauge
