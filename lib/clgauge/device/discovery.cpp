#include "clgauge/device/discovery.hpp"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/compute/platform.hpp>
#include <cstring>
#include <optional>

#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

// Of extensions, and of OpenCL 2.0, which not all headers have.
constexpr cl_device_info nv_capability_major = 0x4000;
constexpr cl_device_info nv_capability_minor = 0x4001;
constexpr cl_device_info khr_pci_bus_info = 0x410F;
constexpr cl_device_info nv_has_watchdog = 0x4005;
constexpr cl_device_info amd_topology = 0x4037;
constexpr cl_device_info amd_board_name = 0x4038;
constexpr cl_device_info svm_capabilities = 0x1053;

template <typename T>
std::optional<T> optional_info(const compute::device& device, cl_device_info name) {
  T value{};
  return clGetDeviceInfo(device.id(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? std::optional(value)
                                                                                         : std::nullopt;
}

/// compute::system would ask every platform for its devices, and throw if one of them fails.
std::vector<compute::platform> all_platforms() {
  cl_uint count = 0;
  const cl_int error = clGetPlatformIDs(0, nullptr, &count);
  if (error == CL_PLATFORM_NOT_FOUND_KHR || (error == CL_SUCCESS && count == 0)) return {};
  std::vector<cl_platform_id> ids(count);
  if (error != CL_SUCCESS || clGetPlatformIDs(count, ids.data(), nullptr) != CL_SUCCESS)
    throw compute::opencl_error(error);
  return {ids.begin(), ids.end()};
}

std::string type_name(cl_device_type type) {
  // A simulator claims every type; it runs on the CPU, and must not be taken for the GPU.
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

void describe_card(const compute::device& device, device_info& info) {
  const auto has = [&](std::string_view name) { return std::ranges::contains(info.features, name); };
  const auto set_address = [&](unsigned domain, unsigned bus, unsigned slot, unsigned function) {
    info.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  };
  info.watchdog = info.type == "gpu";
  if (has("cl_nv_device_attribute_query")) {
    info.nvidia_capability = static_cast<int>(device.get_info<cl_uint>(nv_capability_major) * 10 +
                                              device.get_info<cl_uint>(nv_capability_minor));
    info.watchdog = optional_info<cl_bool>(device, nv_has_watchdog) != CL_FALSE;
  }
  if (has("cl_amd_device_attribute_query")) {
    // Its own name is only that of the instruction set, which many cards share.
    const auto board = optional_info<std::array<char, 256>>(device, amd_board_name).value_or(std::array<char, 256>{});
    if (const auto name = trimmed({board.data(), strnlen(board.data(), board.size())});
        !name.empty() && name != info.name)
      info.name = fmt::format("{} ({})", name, info.name);
    if (const auto place = optional_info<std::array<cl_uchar, 24>>(device, amd_topology); place && (*place)[0] == 1)
      set_address(0, (*place)[21], (*place)[22], (*place)[23]);
  }
  if (const auto place =
          has("cl_khr_pci_bus_info") ? optional_info<std::array<cl_uint, 4>>(device, khr_pci_bus_info) : std::nullopt)
    set_address((*place)[0], (*place)[1], (*place)[2], (*place)[3]);
}

void describe_features(const compute::device& device, device_info& info) {
  const auto has = [&](std::string_view name) { return std::ranges::contains(info.features, name); };
  // NVIDIA compiles half arithmetic and has a dot-product instruction without advertising either.
  const bool nvidia_half = info.nvidia_capability >= 60 && std::strtod(info.driver.c_str(), nullptr) >= 520;
  if (has("cl_khr_fp16") || nvidia_half) info.features.emplace_back("fp16");
  // Its function is declared only in OpenCL C 3.0.
  if ((has("cl_khr_integer_dot_product") || info.nvidia_capability >= 61) && info.version >= "OpenCL 3")
    info.features.emplace_back("int8_dot");
  if (info.version >= "OpenCL 2" && optional_info<cl_bitfield>(device, svm_capabilities).value_or(0) != 0)
    info.features.emplace_back("svm");
  if (has("cl_khr_fp64")) info.features.emplace_back("fp64");
  if (!info.embedded_profile || has("cles_khr_int64")) info.features.emplace_back("int64");
  if (device.get_info<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != 0) info.features.emplace_back("images");
}

}  // namespace

compute::device find_device(std::size_t platform_index, std::size_t device_index) {
  const auto platforms = all_platforms();
  const auto devices =
      platform_index < platforms.size() ? platforms[platform_index].devices() : std::vector<compute::device>{};
  if (device_index >= devices.size()) throw std::runtime_error("the driver no longer lists the device");
  return devices[device_index];
}

device_info describe(const compute::device& device) {
  device_info info;
  info.name = trimmed(device.name());
  info.vendor = trimmed(device.vendor());
  info.platform = trimmed(device.platform().name());
  info.driver = trimmed(device.driver_version());
  info.version = trimmed(device.version());
  info.type = type_name(device.type());
  info.compute_units = std::max(device.compute_units(), 1U);
  info.clock_mhz = device.clock_frequency();
  info.memory_bytes = device.global_memory_size();
  info.max_allocation_bytes = device.max_memory_alloc_size();
  info.cache_bytes = device.get_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.local_memory_bytes = device.local_memory_size();
  info.max_group_size = device.max_work_group_size();
  info.unified_memory = info.is_cpu() || device.get_info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  info.little_endian = device.get_info<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) != 0;
  info.embedded_profile = trimmed(device.profile()) == "EMBEDDED_PROFILE";
  info.features = device.extensions();
  std::erase(info.features, "");
  describe_card(device, info);
  describe_features(device, info);
  return info;
}

std::vector<platform_info> discover_platforms() {
  std::vector<platform_info> found;
  for (const auto& platform : all_platforms()) {
    auto& entry = found.emplace_back();
    const auto attempt = [&](const auto& query) {
      try {
        query();
      } catch (const std::exception& error) {
        entry.problem = error.what();
      }
    };
    std::vector<compute::device> devices;
    attempt([&] {
      entry.name = trimmed(platform.name());
      entry.version = trimmed(platform.version());
      devices = platform.devices();
    });
    for (std::size_t at = 0; at < devices.size(); ++at) {
      attempt([&] {
        auto& device = entry.devices.emplace_back(describe(devices[at]));
        device.platform_index = found.size() - 1;
        device.device_index = at;
      });
    }
  }
  return found;
}

}  // namespace clgauge
