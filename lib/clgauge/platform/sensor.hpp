// What the system tells of a device beside its driver: energy, clocks, temperature and throttling.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "clgauge/base/time.hpp"

namespace clgauge {

/// By the keys of a result file: "clock_mhz", "memory_clock_mhz", "temperature" and "power_limit", where they are
/// known.
using sensor_readings = std::map<std::string, double>;

class sensor {
 public:
  sensor() = default;
  sensor(const sensor&) = delete;
  sensor& operator=(const sensor&) = delete;
  virtual ~sensor() = default;

  /// "NVML", "hwmon" or "RAPL"
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual sensor_readings read() const = 0;
  /// What holds the clocks down now; empty if nothing does.
  virtual std::string throttling() = 0;
  /// Since some moment. It may advance only a few times a second. Throws unsupported, with the reason.
  virtual double joules() = 0;
  /// How long after a load begins `joules` shows all of it.
  [[nodiscard]] virtual seconds lag() const { return seconds(0.2); }
  /// Those that have a context on the card.
  [[nodiscard]] virtual std::optional<std::size_t> processes() const { return std::nullopt; }
  /// The theoretical rate of its memory, in bytes a second; 0 if it is unknown.
  [[nodiscard]] virtual double memory_limit() const { return 0; }
};

/// Each is null if the system has none. An address is such as "0000:3b:00.0".
std::unique_ptr<sensor> nvml_sensor(const std::string& pci_address);
std::unique_ptr<sensor> hwmon_sensor(const std::filesystem::path& sysfs, const std::string& pci_address);
/// Of all of the host's processor packages, with any GPU that is part of one.
std::unique_ptr<sensor> rapl_sensor(const std::filesystem::path& sysfs);

}  // namespace clgauge
