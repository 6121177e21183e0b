#include "workers/fixture.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <memory>

namespace clgauge::cli {
namespace {

class sampling_fixture final : public benchmark::Fixture {
 public:
  sampling_fixture(const timed_steps& steps, std::exception_ptr& failure) : steps_(steps), failure_(failure) {
    SetName("samples");
  }

 protected:
  void BenchmarkCase(benchmark::State& state) override {
    // An exception that escaped would end the process.
    try {
      for ([[maybe_unused]] const auto iteration : state) {
        state.PauseTiming();
        steps_.prepare();
        state.ResumeTiming();
        state.SetIterationTime(steps_.run().count());
        state.PauseTiming();
        steps_.confirm();
        state.ResumeTiming();
      }
    } catch (...) {
      failure_ = std::current_exception();
      state.SkipWithError("the work failed");
    }
  }

 private:
  const timed_steps& steps_;
  std::exception_ptr& failure_;
};

/// Google Benchmark 1.9.2 changed how it takes ownership.
template <typename Fixture>
void hand_over(std::unique_ptr<Fixture> fixture) {
  if constexpr (requires { benchmark::internal::RegisterBenchmarkInternal(std::move(fixture)); }) {
    benchmark::internal::RegisterBenchmarkInternal(std::move(fixture));
  } else {
    benchmark::internal::RegisterBenchmarkInternal(fixture.release());
  }
}

/// Prints nothing. The library's own reporter does not survive a second run.
struct cpu_time_reporter final : benchmark::BenchmarkReporter {
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const auto& run : runs) total += seconds(run.cpu_accumulated_time);
  }

  seconds total{};
};

}  // namespace

seconds run_fixture(const timed_steps& steps, std::size_t iterations) {
  std::exception_ptr failure;
  auto fixture = std::make_unique<sampling_fixture>(steps, failure);
  // The count is fixed because the library's min_time counts manual time only: it would run a 0 ns event for ever.
  fixture->UseManualTime()->Iterations(static_cast<benchmark::IterationCount>(iterations))->Repetitions(1);
  hand_over(std::move(fixture));
  cpu_time_reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "^samples/");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return reporter.total;
}

}  // namespace clgauge::cli
