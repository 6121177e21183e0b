#include "workers/ab_participant.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"

namespace clgauge::cli {

ab_participant ab_participant::of(std::string_view option, const std::string& command, const options& given,
                                  const stop_signals& signals) {
  launcher how(given, signals);
  how.command = {"sh", "-c", command};
  try {
    auto first = std::make_unique<remote_worker>(how, environment{});
    auto greeted = first->greet();
    auto found = take_inventory(how, false, std::move(first));
    const auto targets = select_targets(found, given.device == "all" ? greeted.device : given.device);
    if (targets.size() > 1)
      throw input_error(fmt::format("it selects {} devices; choose one with --device", targets.size()));
    if (greeted.asked.energy) energy_sensor_of(targets.front().info);
    worker_pool workers(how, targets.front(), greeted.catalog);
    workers.add_spare(std::move(found.finder));
    return {std::move(greeted.rows), greeted.built_in, greeted.asked, std::move(workers)};
  } catch (const process_lost& lost) {
    throw input_error(fmt::format("{}: '{}' did not start a working clgauge: {}", option, command, lost.what()));
  } catch (const std::runtime_error& error) {
    throw input_error(fmt::format("{}: {}", option, error.what()));
  }
}

}  // namespace clgauge::cli
