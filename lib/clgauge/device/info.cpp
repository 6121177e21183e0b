#include "clgauge/device/info.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <tuple>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/host.hpp"

namespace clgauge {
namespace {

bool matches(const device_info& device, const std::string& wanted) {
  if (wanted == "all" || wanted == "best") return true;
  if (wanted == "cpu" || wanted == "gpu") return device.type == wanted;
  if (wanted.contains(':') && wanted.find_first_not_of("0123456789:") == std::string::npos)
    return device.address() == wanted;
  return !wanted.empty() && (lower_case(device.name).contains(wanted) || lower_case(device.platform).contains(wanted));
}

auto rank_of(const device_info& device) {
  return std::tuple(device.type == "gpu", !device.unified_memory, device.compute_units * device.clock_mhz);
}

}  // namespace

std::vector<std::size_t> select_devices(const std::vector<device_info>& devices, std::string_view wanted) {
  const auto word = lower_case(trimmed(wanted));
  std::vector<std::size_t> chosen;
  std::string present;
  for (std::size_t at = 0; at < devices.size(); ++at) {
    if (matches(devices[at], word)) chosen.push_back(at);
    present += fmt::format("\n  {} {} ({})", devices[at].address(), devices[at].name, devices[at].type);
  }
  if (chosen.empty()) throw input_error(fmt::format("no device matches '{}'; this machine has:{}", wanted, present));
  if (word == "best") return {std::ranges::max(chosen, {}, [&](std::size_t at) { return rank_of(devices[at]); })};
  return chosen;
}

std::size_t last_cache_of(const device_info& device, std::size_t measured) {
  // A CPU's driver reports one of what may be many L3 caches.
  if (device.is_cpu()) return std::max({device.cache_bytes, host_cache_bytes(), mebi});
  return std::max(device.cache_bytes, measured);
}

theoretical_limits limits_of(const device_info& device) {
  theoretical_limits limits{0, 0, link_limit(device.pci_address)};
  // Other makers do not tell the lanes in a compute unit, and a CPU reports its base clock, not the one it runs at.
  const int capability = device.nvidia_capability;
  if (capability < 50 || capability > 121) return limits;
  const auto among = [&](std::initializer_list<int> list) { return std::ranges::contains(list, capability); };
  const double fp32_lanes = among({60, 70, 72, 75, 80}) ? 64 : 128;
  const double per_lane = 2e6 * static_cast<double>(device.compute_units * device.clock_mhz);
  limits.fp32 = fp32_lanes * per_lane;
  // These two have the capability of an H100, and hardly any of its fp64.
  const bool cut_down = std::regex_search(device.name, std::regex(R"(\b(H20|H800)\b)"));
  if (among({60, 70, 80, 90, 100}) && !cut_down) limits.fp64 = limits.fp32 / 2;
  return limits;
}

}  // namespace clgauge
