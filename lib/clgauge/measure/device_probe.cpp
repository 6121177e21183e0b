#include "clgauge/measure/device_probe.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <bit>

#include "clgauge/analysis/bandwidth_curve.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/measure/clock_audit.hpp"
#include "clgauge/measure/sampler.hpp"
#include "clgauge/platform/host.hpp"
#include "clgauge/workload/cache_sweep.hpp"
#include "clgauge/workload/dispatch.hpp"
#include "clgauge/workload/transfer.hpp"

namespace clgauge {
namespace {

/// Long enough for overheads to be a small part of it.
constexpr seconds long_enough{1.5e-3};
/// Longer than a scheduler keeps a thread waiting, and far shorter than any watchdog.
constexpr seconds longest{0.1};
/// Steps a second. An idle GPU's may be fewer, but it takes many work-items no longer than one.
constexpr double slowest_core = 2e7;
constexpr std::size_t many_items = 32;
/// The sweep's smallest buffer, how long each of its launches should last, and after how long a pass it grows no more.
constexpr std::size_t smallest_sweep = 64 * kibi;
constexpr seconds sweep_launch{0.5e-3}, longest_pass{0.025};
/// Stands in where the sweep fails.
constexpr std::size_t usual_cache = 64 * mebi;

/// The largest buffer to ask a device for.
std::size_t room_on(const device_info& device) {
  return std::bit_floor(
      std::min({device.max_allocation_bytes / 2, device.memory_bytes / 4, free_host_memory() / 4, 4 * gibi}));
}

seconds least(std::span<const sample> samples, seconds sample::* figure) {
  return std::ranges::min(samples, {}, figure).*figure;
}

class device_probe {
 public:
  device_probe(workbench& bench, const timing_loop& loop) : bench_(bench), tools_(bench, {}, loop) {}

  device_traits run() {
    traits_.clock_fault = attempt([&] { return try_kernels(); });
    traits_.transfer_clock_fault = attempt([&] { return try_transfers(); });
    if (!bench_.device.info().is_cpu() && !traits_.simulated) find_cache();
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
    return take(*subject, count);
  }

  std::vector<sample> take(workload& subject, std::size_t count) {
    sampler taker(tools_, subject, false);
    taker.check();
    const auto start = process_cpu_time();
    taker.collect_idle({.enough = count, .patience = seconds(0.3), .min_samples = 2});
    const auto taken = taker.samples().idle;
    // On a busy machine the host's clock also counts the time in which a CPU does other work.
    const auto work =
        bench_.device.info().is_cpu() ? (process_cpu_time() - start) / taken.size() : least(taken, &sample::host);
    worked_in_caller_ = taker.cpu_time() > work / 2;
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
      traits_.runs_in_caller = least(samples, &sample::submitting) > host / 2 && worked_in_caller_;
      traits_.steps_per_second =
          steps / (host + afterwards).count() * static_cast<double>(bench_.device.info().compute_units);
      traits_.simulated = is_simulated(steps, host + afterwards);
      // A clock that stood still through all of the brief launches shows its tick only now.
      if (traits_.tick == 0) {
        auto all = brief;
        all.append_range(samples);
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

  bool is_simulated(std::uint32_t steps, seconds alone) {
    if (steps / alone.count() >= slowest_core) return false;
    const auto& device = bench_.device.info();
    if (device.is_cpu() || device.max_group_size < many_items) return true;
    return least(take(make_spin(bench_, steps, many_items), 2), &sample::host) > alone * many_items / 8;
  }

  /// By its best sample, and by the device's clock where that passed.
  double rate_of(workload& subject) {
    double best = 0;
    for (const auto& each : take(subject, 2)) {
      const auto time = traits_.clock_fault.empty() ? each.device.value().duration() : each.host;
      best = std::max(best, subject.declare().bytes / std::max(time.count(), 1e-9));
    }
    return best;
  }

  void sweep(std::size_t most_bytes) {
    cache_sweep subject(bench_, most_bytes);
    std::vector<bandwidth_point> curve;
    double rate = 0;
    // Two sizes for each doubling.
    for (auto bytes = smallest_sweep; bytes <= most_bytes;
         bytes = std::has_single_bit(bytes) ? bytes / 2 * 3 : bytes / 3 * 4) {
      const auto size = static_cast<double>(bytes);
      if (rate > 0 && size / rate > longest_pass.count()) break;
      subject.choose(bytes, static_cast<std::size_t>(std::clamp(rate * sweep_launch.count() / size, 2.0, 1000.0)));
      rate = curve.emplace_back(bandwidth_point{bytes, rate_of(subject)}).rate;
      spdlog::debug("a sweep of {} reads {}", format_bytes(size), format_rate(rate, "B/s"));
    }
    traits_.cache_bytes = last_cache_bytes(curve);
    traits_.memory_rate = rate;
  }

  void find_cache() {
    traits_.cache_bytes = usual_cache;
    for (auto bytes = std::min(room_on(bench_.device.info()), 2 * gibi); bytes >= 16 * mebi; bytes /= 4) {
      try {
        return sweep(bytes);
      } catch (const std::exception& error) {
        spdlog::debug("the cache could not be measured: {}", error.what());
      }
    }
  }

  workbench& bench_;
  timing_tools tools_;
  device_traits traits_;
  bool worked_in_caller_ = false;  ///< in the last `take`, by this thread's CPU time
};

}  // namespace

device_traits probe_device(workbench& bench, const timing_loop& loop) { return device_probe(bench, loop).run(); }

device_facts facts_of(const device_info& device, const device_traits& traits) {
  device_facts facts{!device.is_cpu(), traits.simulated, device.compute_units};
  facts.max_local = device.max_group_size;
  const auto cache = last_cache_of(device, traits.cache_bytes);
  auto wanted = std::bit_ceil(8 * cache);
  // A GPU needs more, so that the start and the end of a launch are a small part of it, but not more than a slow one
  // gets through in a hundredth of a second.
  const double quickly = traits.memory_rate > 0 ? traits.memory_rate / 100 : HUGE_VAL;
  if (facts.gpu)
    wanted = std::max(wanted, std::bit_floor(static_cast<std::size_t>(std::clamp<double>(quickly, 16 * mebi, gibi))));
  facts.beyond_cache = facts.slow ? 64 * kibi : std::min(wanted, room_on(device));
  if (facts.beyond_cache < 4 * (facts.slow ? device.cache_bytes : cache)) facts.beyond_cache = 0;
  return facts;
}

}  // namespace clgauge
