#include "clgauge/measure/device_probe.hpp"

#include <fmt/format.h>

#include <bit>

#include "clgauge/base/text.hpp"
#include "clgauge/measure/clock_audit.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/platform/host.hpp"
#include "clgauge/workload/dispatch.hpp"
#include "clgauge/workload/transfer.hpp"

namespace clgauge {
namespace {

/// Long enough for overheads to be a small part of it.
constexpr seconds long_enough{1.5e-3};
/// Longer than a scheduler keeps a thread waiting, and far shorter than any watchdog.
constexpr seconds longest{0.1};
constexpr double slowest_hardware = 2e7;

seconds least(const std::vector<sample>& samples, seconds sample::*figure) {
  return std::ranges::min(samples, {}, figure).*figure;
}

class device_probe {
 public:
  device_probe(workbench& bench, const timing_loop& loop) : bench_(bench), tools_(bench, {}, loop) {}

  device_traits run() {
    traits_.clock_fault = attempt([&] { return try_kernels(); });
    traits_.transfer_clock_fault = attempt([&] { return try_transfers(); });
    return traits_;
  }

 private:
  template <typename Audit>
  static std::string attempt(Audit audit) {
    try {
      return audit();
    } catch (const std::exception& error) {
      return fmt::format("the clock could not be audited: {}", error.what());
    }
  }

  std::vector<sample> take(const std::unique_ptr<workload>& subject, std::size_t count) {
    sampler taker(tools_, *subject, false);
    taker.check();
    taker.collect_idle({.enough = count, .patience = seconds(0.3), .min_samples = 2});
    cpu_time_ = taker.cpu_time();
    const auto taken = taker.samples().idle;
    return {taken.begin(), taken.end()};
  }

  [[nodiscard]] seconds overhead() const { return seconds(2 * traits_.roundtrip + 50e-6); }

  std::string try_kernels() {
    const auto brief = take(make_spin(bench_, 0), 24);
    traits_.tick = clock_tick(brief).count();
    traits_.roundtrip = least(brief, &sample::host).count();
    for (std::uint32_t steps = 4 * kibi;; steps *= 4) {
      const auto samples = take(make_spin(bench_, steps), 3);
      const auto host = least(samples, &sample::host);
      const auto afterwards = least(samples, &sample::confirming);
      const bool last = host + afterwards > longest || steps >= gibi;
      if (host + afterwards < long_enough + 10 * seconds(traits_.roundtrip) && !last) continue;
      if (afterwards > host) {
        if (!last) continue;
        traits_.fault = fmt::format(
            "the driver's wait returns before the work is done: after {}, and then reading the result takes {}",
            format_time(host), format_time(afterwards));
      }
      traits_.runs_in_caller = least(samples, &sample::submitting) > host / 2 && cpu_time_ > host / 2;
      traits_.steps_per_second =
          steps / (host + afterwards).count() * static_cast<double>(bench_.device.info().compute_units);
      // A clock that stood still through all of the brief launches shows its tick only now.
      if (traits_.tick == 0) {
        auto all = brief;
        all.insert(all.end(), samples.begin(), samples.end());
        traits_.tick = clock_tick(all).count();
      }
      if (auto fault = duration_fault(samples, seconds(traits_.tick)); !fault.empty()) return fault;
      if (events_cover_work(samples, 0.9, overhead())) return {};
      if (const auto length = samples[0].device.value().duration();
          length == brief[0].device.value_or(stamps{}).duration())
        return constant_fault(length);
      if (last) return coverage_fault(samples);
    }
  }

  std::string try_transfers() {
    const auto floats = std::min(4 * mebi, bench_.device.info().max_allocation_bytes / 16);
    const auto reading = make_read(bench_, host_memory::pinned, floats);
    auto read = take(reading, 4);
    // A mapping that moves the data cannot be much quicker than a read of it.
    const auto mapping_time = [&](std::size_t size) {
      return least(take(make_read(bench_, host_memory::mapped, size), 4), &sample::host);
    };
    // Where it is likely, one undisturbed try is waited for: the wrong answer would give a rate of terabytes.
    for (int tries = bench_.device.info().unified_memory ? 10 : 1; tries > 0 && !traits_.zero_copy; --tries) {
      traits_.zero_copy = mapping_time(floats) - mapping_time(kibi) < least(read, &sample::host) / 4;
    }
    for (const auto start = host_clock::now(); !events_cover_work(read, 0.75, overhead()); read = take(reading, 16)) {
      if (!traits_.clock_fault.empty()) return {};
      if (since(start) > 5 * longest) return coverage_fault(read);
    }
    return {};
  }

  workbench& bench_;
  timing_tools tools_;
  device_traits traits_;
  seconds cpu_time_{};  ///< of this thread, in a sample of the last `take`
};

}  // namespace

device_traits probe_device(workbench& bench, const timing_loop& loop) { return device_probe(bench, loop).run(); }

device_facts facts_of(const device_info& device, const device_traits& traits) {
  device_facts facts{!device.is_cpu(),
                     traits.steps_per_second / static_cast<double>(device.compute_units) < slowest_hardware,
                     device.compute_units};
  facts.max_local = device.max_group_size;
  const auto cache = assumed_cache_bytes(device);
  // A GPU needs more, so that the start and the end of a launch are a small part of it.
  const auto wanted = std::bit_ceil(cache * (facts.gpu ? 16 : 8));
  const auto room =
      std::min({device.max_allocation_bytes / 2, device.memory_bytes / 4, free_host_memory() / 4, 4 * gibi});
  facts.beyond_cache = facts.slow ? 64 * kibi : std::bit_floor(std::min(wanted, room));
  // A small GPU has a small cache, whatever it reports.
  if (facts.beyond_cache < 4 * (facts.gpu || facts.slow ? device.cache_bytes : cache)) facts.beyond_cache = 0;
  return facts;
}

}  // namespace clgauge
