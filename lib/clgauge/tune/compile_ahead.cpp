#include "clgauge/tune/compile_ahead.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <cmath>

#include "clgauge/platform/host.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {
namespace {

/// What a process takes with its driver loaded and a context open, on the host and on a card.
constexpr std::size_t compiler_bytes = 500 * mebi;
/// What each compiler adds to a search by starting and ending. A card's driver does that for one at a time.
seconds cost_of_a_compiler(const device_info& device) { return seconds(device.is_cpu() ? 0.03 : 0.25); }
constexpr int most_vain_builds = 4;

/// A C++ workload builds its programs as it is made, and a CPU's driver may put most of the work off until a launch.
bool needs_buffers(const device_info& device, const row& subject) {
  return device.is_cpu() || subject.kernel->source.empty();
}

}  // namespace

seconds compile_variant(workbench& bench, const row& subject, const variant& chosen) {
  const auto start = process_cpu_time();
  if (!needs_buffers(bench.device.info(), subject)) {
    bench.device.program(subject.kernel->source, macro_options(chosen) + subject.kernel->options);
  } else if (const auto made = subject.make(bench, chosen); bench.device.info().is_cpu()) {
    trace commands;
    made->arm();
    made->enqueue(commands);
    bench.device.finish();
  }
  bench.cache.keep_only(bench.cache.take_used_keys());
  return process_cpu_time() - start;
}

void compile_ahead::expect(const row& subject, const variant& chosen, std::size_t to_come) {
  if (!ask || bench_.facts.slow) return;
  to_come_ = to_come;
  needs_buffers_ = needs_buffers(bench_.device.info(), subject);
  const auto program =
      fmt::format("{} {}", fmt::ptr(subject.kernel.get()),
                  bench_.device.info().is_cpu() ? subject.name() + to_string(chosen) : macro_options(chosen));
  if (programs_.insert(program).second) upcoming_.push_back(chosen);
}

std::size_t compile_ahead::compilers_wanted() const {
  const auto& device = bench_.device.info();
  // With k compilers, starting them takes k times their cost, and the work a k-th of its time.
  const auto work = spent_ + typical_ * static_cast<double>(upcoming_.size() + queued_ + to_come_);
  const auto quickest = static_cast<std::size_t>(std::sqrt(work / cost_of_a_compiler(device)));
  const auto bytes = compiler_bytes + (needs_buffers_ ? 2 * footprint_ : 0);
  const auto memory = std::min(free_host_memory(), device.unified_memory ? SIZE_MAX : device.memory_bytes / 2);
  return std::min({quickest, usable_cores(), memory / 2 / bytes});
}

void compile_ahead::await(const variant& chosen) {
  elsewhere_ = {};
  const auto compilers = typical_ > seconds(0) && upcoming_.size() + queued_ > 1 ? compilers_wanted() : 0;
  if (compilers < 2) std::erase(upcoming_, chosen);
  if (compilers < 2 && queued_ == 0) return;
  compile_request request{compile_request::action::await, chosen, {}, compilers};
  if (compilers >= 2) request.upcoming = std::exchange(upcoming_, {});
  queued_ += request.upcoming.size();
  elsewhere_ = ask(request);
  if (elsewhere_ > seconds(0)) --queued_;
}

std::unique_ptr<workload> compile_ahead::make(const row& subject, const variant& chosen) {
  await(chosen);
  const auto before = bench_.device.build_time();
  auto made = subject.make(bench_, chosen);
  building_ = bench_.device.build_time() - before;
  return made;
}

void compile_ahead::note(seconds at_launch, std::size_t footprint) {
  const auto compiling = building_ + at_launch;
  footprint_ = footprint;
  if (elsewhere_ == seconds(0)) {
    if (compiling > least_worthwhile_) spent_ += typical_ = compiling;
    return;
  }
  spent_ += elsewhere_;
  vain_ = compiling > 0.6 * elsewhere_ ? vain_ + 1 : 0;
  if (vain_ < most_vain_builds) return;
  // The driver has no cache, or had these variants in it already.
  spdlog::debug("compiling ahead gains nothing");
  least_worthwhile_ = std::max(least_worthwhile_, 3 * compiling);
  typical_ = {};
  vain_ = 0;
  cancel();
}

void compile_ahead::cancel() {
  upcoming_.clear();
  if (std::exchange(queued_, 0) > 0) ask({compile_request::action::cancel});
}

void compile_ahead::undisturbed(const std::function<void()>& sample) const {
  if (!disturbs_device()) return sample();
  ask({compile_request::action::pause});
  // After an exception, the next `await` sets them going.
  sample();
  ask({compile_request::action::resume});
}

}  // namespace clgauge
