#include "workers/observed_devices.hpp"

#include <spdlog/spdlog.h>

#include "clgauge/base/text.hpp"
#include "workers/worker_pool.hpp"

namespace clgauge::cli {

std::vector<std::optional<target>> audit_devices(const launcher& how, profile& times) {
  std::vector<std::optional<target>> targets(times.devices.size());
  std::vector<std::optional<device_traits>> traits(times.devices.size());
  try {
    auto found = times.devices.empty() ? inventory{} : take_inventory(how, false);
    for (std::size_t at = 0; at < targets.size(); ++at) {
      auto& used = times.devices[at].info;
      for (const auto& each : found.devices) {
        const bool alike = each.info.is_called(used.name) && each.info.driver == used.driver;
        if (alike && (!targets[at] || each.info.device_index == used.device_index)) targets[at] = each;
      }
      const auto& match = targets[at];
      if (!match || times.devices[at].commands.empty()) continue;
      used = match->info;
      if (const auto failure =
              failure_in([&] { traits[at] = open_target(how, *match, std::move(found.finder))->probe_device(); }))
        traits[at].emplace().clock_fault = "the clock could not be audited: " + failure->reason;
    }
  } catch (const interrupted&) {
    spdlog::debug("the probe of the devices was interrupted");
  }
  for (std::size_t at = 0; at < targets.size(); ++at) times.devices[at].audit(traits[at]);
  return targets;
}

}  // namespace clgauge::cli
