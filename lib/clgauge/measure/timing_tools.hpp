// What a worker times all of its workloads with.
#pragma once

#include "clgauge/measure/queue_blocker.hpp"
#include "clgauge/measure/telemetry.hpp"
#include "clgauge/measure/timing_loop.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

struct timing_tools {
  timing_tools(workbench& shared, device_traits probed, timing_loop driver)
      : bench(shared),
        traits(std::move(probed)),
        loop(std::move(driver)),
        cache_bytes(last_cache_of(bench.device.info(), traits.cache_bytes)),
        blocker(bench.device, traits.steps_per_second / static_cast<double>(bench.device.info().compute_units)) {}

  /// Throws input_error if the device has none.
  sensor& energy_sensor() { return *(meter ? meter : meter = energy_sensor_of(bench.device.info())); }

  workbench& bench;
  const device_traits traits;
  const timing_loop loop;
  const std::size_t cache_bytes;
  queue_blocker blocker;
  std::unique_ptr<sensor> meter;
};

}  // namespace clgauge
