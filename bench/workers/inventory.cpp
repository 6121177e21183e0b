#include "workers/inventory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/registry.hpp"

namespace clgauge::cli {
namespace {

std::string cure_for(const platform_info& platform) {
  if (platform.name == "rusticl")
    return "enable one with RUSTICL_ENABLE, such as RUSTICL_ENABLE=llvmpipe, radeonsi or iris";
  if (platform.name == "Clover") return "it drives only older AMD GPUs, and can be ignored on other machines";
  return "check that the hardware is present, that its kernel module is loaded, and that you may open its files in "
         "/dev (often the group render or video)";
}

void add_platforms(inventory& found, std::vector<platform_info> platforms, const environment& changes) {
  for (auto& platform : platforms) {
    for (auto& device : platform.devices) {
      const auto own_index = std::exchange(device.platform_index, found.platforms.size());
      found.devices.push_back({device, changes, own_index});
    }
    if (!platform.problem.empty()) {
      found.problems.push_back(
          fmt::format("The platform '{}' fails when asked about its devices: {}. Reinstall or update its driver.",
                      platform.name, platform.problem));
    } else if (platform.devices.empty()) {
      found.problems.push_back(fmt::format("The platform '{}' has no device: {}.", platform.name, cure_for(platform)));
    }
    found.platforms.push_back(std::move(platform));
  }
}

void try_alone(const launcher& how, const registered_driver& driver, inventory& found) {
  const auto complain = [&](std::string_view problem, std::string_view cure) {
    found.problems.push_back(
        fmt::format("The driver {} (from {}) {}. {}.", driver.library, driver.entry, problem, cure));
  };
  try {
    const auto changes = environment_for(driver);
    remote_worker worker(how, changes);
    if (const auto error = worker.load_error(driver.library); !error.empty()) {
      return complain("does not load: " + error,
                      "Install what is missing, put its directory on LD_LIBRARY_PATH, or remove the entry");
    }
    auto platforms = worker.discover();
    if (platforms.empty()) {
      complain("loads, but offers no platform",
               "Its hardware or kernel module may be missing, or it needs its own directory on LD_LIBRARY_PATH");
    }
    if (found.driver_died) add_platforms(found, std::move(platforms), changes);
  } catch (const std::runtime_error& error) {
    complain(fmt::format("fails as it starts: {}", error.what()), "Reinstall or update it, or remove the entry");
  }
}

}  // namespace

inventory take_inventory(const launcher& how, bool explain, std::unique_ptr<remote_worker> finder) {
  inventory found;
  try {
    found.finder = finder ? std::move(finder) : std::make_unique<remote_worker>(how, environment{});
    add_platforms(found, found.finder->discover(), {});
  } catch (const std::runtime_error& error) {
    // The loader starts all drivers at once, so one of them takes the others with it.
    spdlog::warn("finding the devices failed ({}); trying each driver on its own", error.what());
    found.finder.reset();
    found.driver_died = true;
  }
  if (!explain && !found.devices.empty()) return found;
  const auto drivers = registered_drivers();
  if (drivers.empty() && found.platforms.empty()) {
    found.problems.push_back(fmt::format(
        "No OpenCL driver is registered in {}. Install your GPU's driver, or for the CPU: apt install pocl-opencl-icd",
        vendors_location()));
  }
  for (const auto& driver : drivers) try_alone(how, driver, found);
  return found;
}

std::vector<target> select_targets(const inventory& found, const std::string& wanted) {
  if (found.devices.empty())
    throw input_error(fmt::format("there is no OpenCL device.\n{}", fmt::join(found.problems, "\n")));
  if (found.driver_died) {
    for (const auto& problem : found.problems) spdlog::warn("{}", printable(problem));
  }
  std::vector<device_info> devices;
  devices.reserve(found.devices.size());
  for (const auto& each : found.devices) devices.push_back(each.info);
  std::vector<target> chosen;
  for (const auto at : select_devices(devices, wanted)) chosen.push_back(found.devices[at]);
  return chosen;
}

exit_code exit_code_of(const inventory& found, const std::string& wanted) {
  return found.driver_died && wanted == "all" ? exit_code::bad_result : exit_code::fine;
}

std::unique_ptr<remote_worker> open_target(const launcher& how, const target& device,
                                           std::unique_ptr<remote_worker> worker) {
  if (!worker) worker = std::make_unique<remote_worker>(how, device.changes);
  worker->open(device.as_worker_sees_it());
  return worker;
}

}  // namespace clgauge::cli
