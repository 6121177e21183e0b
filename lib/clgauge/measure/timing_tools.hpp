// What a worker times all of its workloads with.
#pragma once

#include "clgauge/measure/queue_blocker.hpp"
#include "clgauge/measure/timing_loop.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

struct timing_tools {
  timing_tools(workbench& shared, device_traits probed, timing_loop driver)
      : bench(shared),
        traits(std::move(probed)),
        loop(std::move(driver)),
        cache_bytes(assumed_cache_bytes(bench.device.info())),
        blocker(bench.device, traits.steps_per_second / static_cast<double>(bench.device.info().compute_units)) {}

  workbench& bench;
  const device_traits traits;
  const timing_loop loop;
  const std::size_t cache_bytes;
  queue_blocker blocker;
};

}  // namespace clgauge
