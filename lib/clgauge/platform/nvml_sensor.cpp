// NVIDIA's management library, which comes with its driver and is loaded only where it is.
#include <dlfcn.h>

#include <array>

#include "clgauge/base/error.hpp"
#include "clgauge/platform/sensor.hpp"

namespace clgauge {
namespace {

constexpr int success = 0, insufficient_size = 7;
constexpr int multiprocessor_clock = 1, memory_clock = 2, core_temperature = 0;
/// The other reasons for a low clock are idleness and the user's own settings.
constexpr std::array<std::pair<unsigned long long, const char*>, 4> throttle_reasons{
    {{0x20 | 0x40, "the card's temperature"},
     {0x80, "the card's power brake"},
     {0x4, "the card's power limit"},
     {0x8, "the card's hardware slowdown"}}};

template <typename... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr ? function(arguments...) : -1;
}

class nvml final : public sensor {
 public:
  nvml(void* library, void* card) : library_(library), card_(card) {}

  [[nodiscard]] std::string name() const override { return "NVML"; }

  [[nodiscard]] sensor_readings read() const override {
    sensor_readings found;
    const auto add = [&](const char* key, std::optional<unsigned> value, double scale) {
      if (value) found[key] = *value * scale;
    };
    add("clock_mhz", ask<unsigned>("nvmlDeviceGetClockInfo", multiprocessor_clock), 1);
    add("memory_clock_mhz", ask<unsigned>("nvmlDeviceGetClockInfo", memory_clock), 1);
    add("temperature", ask<unsigned>("nvmlDeviceGetTemperature", core_temperature), 1);
    add("power_limit", ask<unsigned>("nvmlDeviceGetEnforcedPowerLimit"), 1e-3);
    return found;
  }

  std::string throttling() override {
    const auto active = ask<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0);
    for (const auto& [bits, cause] : throttle_reasons) {
      if ((active & bits) != 0) return cause;
    }
    return {};
  }

  double joules() override {
    const auto millijoules = ask<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption");
    if (!millijoules) throw unsupported("NVML has no energy counter for this card; those from Volta on have one");
    return static_cast<double>(*millijoules) * 1e-3;
  }

  [[nodiscard]] std::optional<std::size_t> processes() const override {
    std::size_t total = 0;
    for (const char* list : {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
      unsigned count = 0;
      const int status = call(library_, list, card_, &count, static_cast<void*>(nullptr));
      if (status != success && status != insufficient_size) return std::nullopt;
      total += count;
    }
    return total;
  }

  /// The clock that NVML gives is half of the transfers' rate.
  [[nodiscard]] double memory_limit() const override {
    return 2e6 * ask<unsigned>("nvmlDeviceGetMaxClockInfo", memory_clock).value_or(0) *
           ask<unsigned>("nvmlDeviceGetMemoryBusWidth").value_or(0) / 8;
  }

 private:
  template <typename T, typename... Choice>
  std::optional<T> ask(const char* name, Choice... choice) const {
    T value = 0;
    return call(library_, name, card_, choice..., &value) == success ? std::optional(value) : std::nullopt;
  }

  void* library_;
  void* card_;
};

}  // namespace

std::unique_ptr<sensor> nvml_sensor(const std::string& pci_address) {
  void* library = pci_address.empty() ? nullptr : dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* card = nullptr;
  if (library == nullptr || call(library, "nvmlInit_v2") != success ||
      call(library, "nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &card) != success)
    return nullptr;
  return std::make_unique<nvml>(library, card);
}

}  // namespace clgauge
