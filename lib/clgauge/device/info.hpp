// What a driver says about its platforms and devices, as plain values that need no driver to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clgauge {

/// The label of a row whose mapping moves no data.
inline constexpr std::string_view zero_copy_label = "zero-copy";

struct device_info {
  std::size_t platform_index = 0;
  std::size_t device_index = 0;
  std::string name, vendor, platform, driver, version;
  std::string type;  ///< "cpu", "gpu", "accelerator" or "other"
  std::size_t compute_units = 0;
  std::size_t clock_mhz = 0;
  std::size_t memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::size_t cache_bytes = 0;
  std::size_t local_memory_bytes = 0;
  bool unified_memory = false;
  bool little_endian = true;
  bool embedded_profile = false;
  /// Its extensions, and of "fp16", "fp64", "int64", "int8_dot", "images" and "svm" those that it has.
  std::vector<std::string> features;
  int nvidia_capability = 0;  ///< 90 for compute capability 9.0; 0 for other makers
  std::size_t max_group_size = 0;
  bool watchdog = false;    ///< its driver may reset it during a long launch
  std::string pci_address;  ///< "0000:3b:00.0", if the driver tells

  /// "0:1"
  [[nodiscard]] std::string address() const {
    return std::to_string(platform_index) + ":" + std::to_string(device_index);
  }
  /// Whether its driver calls it so. `name` has the board's name around that, where there is one.
  [[nodiscard]] bool is_called(const std::string& by_driver) const {
    return name == by_driver || name.ends_with(" (" + by_driver + ")");
  }
  [[nodiscard]] bool is_cpu() const { return type == "cpu"; }
};

struct platform_info {
  std::string name, version;
  std::vector<device_info> devices;
  std::string problem;  ///< the error that listing its devices gave
};

/// The indices of the devices that `wanted` names: "all", "best", "cpu", "gpu", "P:D" or part of a name.
/// Throws input_error if there is none.
std::vector<std::size_t> select_devices(const std::vector<device_info>& devices, std::string_view wanted);

/// The size of its last cache. Drivers report too little: NVIDIA 4 MiB of 50, AMD only the first level, rusticl 0.
std::size_t last_cache_of(const device_info& device, std::size_t measured);

/// Ceilings that follow from the device's own data; 0 where it gives none.
struct theoretical_limits {
  double fp32 = 0, fp64 = 0;  ///< FLOP/s
  double link = 0;            ///< bytes a second, each way
  double memory = 0;          ///< bytes a second
};

theoretical_limits limits_of(const device_info& device);

}  // namespace clgauge
