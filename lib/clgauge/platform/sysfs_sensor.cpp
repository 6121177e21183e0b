// The sensors that Linux shows as files: hwmon for AMD's and Intel's cards, and RAPL for processors.
#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "clgauge/base/error.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/platform/sensor.hpp"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> entries(fs::directory_iterator(folder, absent), {});
  std::ranges::sort(entries);
  return entries;
}

/// The first of them that holds more than 0.
double first_number(const fs::path& folder, std::initializer_list<const char*> names) {
  for (const auto* name : names) {
    if (const auto value = read_system_number(folder / name); value > 0) return static_cast<double>(value);
  }
  return 0;
}

sensor_readings those_known(sensor_readings all) {
  std::erase_if(all, [](const auto& each) { return each.second == 0; });
  return all;
}

class hwmon final : public sensor {
 public:
  hwmon(fs::path card, fs::path monitor) : card_(std::move(card)), monitor_(std::move(monitor)) {}

  [[nodiscard]] std::string name() const override { return "hwmon"; }

  [[nodiscard]] sensor_readings read() const override {
    return those_known({{"clock_mhz", first_number(monitor_, {"freq1_input"}) * 1e-6},
                        {"memory_clock_mhz", first_number(monitor_, {"freq2_input"}) * 1e-6},
                        {"temperature", first_number(monitor_, {"temp1_input", "temp2_input"}) * 1e-3},
                        {"power_limit", first_number(monitor_, {"power1_cap", "power1_max", "power2_max"}) * 1e-6}});
  }

  /// Only Intel's two kernel drivers tell.
  std::string throttling() override {
    bool held = read_system_number(card_ / "tile0/gt0/freq0/throttle/status") > 0;
    for (const auto& each : entries_of(card_ / "drm"))
      held = held || read_system_number(each / "gt/gt0/throttle_reason_status") > 0;
    return held ? "the card's power or temperature" : "";
  }

  double joules() override {
    if (const double counted = counter(); counted > 0) return counted;
    const double watts = first_number(monitor_, {"power1_input", "power1_average"}) * 1e-6;
    if (watts == 0) throw unsupported(fmt::format("{} tells neither energy nor power", monitor_.string()));
    return summed_ += watts * since(std::exchange(last_, host_clock::now())).count();
  }

  /// A power is a mean over up to a second.
  [[nodiscard]] seconds lag() const override { return counter() > 0 ? sensor::lag() : seconds(1.2); }

 private:
  [[nodiscard]] double counter() const { return first_number(monitor_, {"energy1_input", "energy2_input"}) * 1e-6; }

  fs::path card_, monitor_;
  double summed_ = 0;
  host_clock::time_point last_ = host_clock::now();
};

class rapl final : public sensor {
 public:
  rapl(const fs::path& sysfs, std::vector<fs::path> packages)
      : cpu_(sysfs / "devices/system/cpu/cpu0"), packages_(std::move(packages)), counts_(packages_.size()) {
    for (const auto& each : entries_of(sysfs / "class/hwmon")) {
      if (const auto kind = read_system_line(each / "name"); kind == "coretemp" || kind == "k10temp") monitor_ = each;
    }
    throttlings_ = throttlings();
  }

  [[nodiscard]] std::string name() const override { return "RAPL"; }

  [[nodiscard]] sensor_readings read() const override {
    double limit = 0;
    for (const auto& each : packages_) limit += first_number(each, {"constraint_0_power_limit_uw"}) * 1e-6;
    return those_known({{"clock_mhz", first_number(cpu_, {"cpufreq/scaling_cur_freq"}) * 1e-3},
                        {"temperature", monitor_.empty() ? 0 : first_number(monitor_, {"temp1_input"}) * 1e-3},
                        {"power_limit", limit}});
  }

  std::string throttling() override {
    const auto before = std::exchange(throttlings_, throttlings());
    return throttlings_ > before ? "the processor's temperature" : "";
  }

  double joules() override {
    for (std::size_t at = 0; at < packages_.size(); ++at) {
      const auto file = packages_[at] / "energy_uj";
      const auto text = read_system_line(file);
      if (text.empty())
        throw unsupported(fmt::format("{} cannot be read; most systems allow that only to root", file.string()));
      const auto count = std::stoull(text);
      const auto before = std::exchange(counts_[at], count);
      const auto wrapped = count < before ? read_system_number(packages_[at] / "max_energy_range_uj") : 0;
      summed_ += static_cast<double>(count + wrapped - before) * 1e-6;
    }
    return summed_;
  }

 private:
  [[nodiscard]] std::size_t throttlings() const {
    return read_system_number(cpu_ / "thermal_throttle/package_throttle_count");
  }

  fs::path cpu_, monitor_;
  std::vector<fs::path> packages_;
  std::vector<std::size_t> counts_;
  double summed_ = 0;
  std::size_t throttlings_ = 0;
};

}  // namespace

std::unique_ptr<sensor> hwmon_sensor(const fs::path& sysfs, const std::string& pci_address) {
  const auto card = sysfs / "bus/pci/devices" / pci_address;
  const auto monitors = entries_of(card / "hwmon");
  return pci_address.empty() || monitors.empty() ? nullptr : std::make_unique<hwmon>(card, monitors.front());
}

std::unique_ptr<sensor> rapl_sensor(const fs::path& sysfs) {
  auto packages = entries_of(sysfs / "class/powercap");
  // The others are parts of a package, or the same package by another route.
  std::erase_if(packages, [](const fs::path& each) {
    return !each.filename().string().starts_with("intel-rapl:") ||
           !read_system_line(each / "name").starts_with("package");
  });
  return packages.empty() ? nullptr : std::make_unique<rapl>(sysfs, std::move(packages));
}

}  // namespace clgauge
