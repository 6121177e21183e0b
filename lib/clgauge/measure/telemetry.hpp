// Watches a device between visits, from outside its workers: its clocks and temperature, and what throttles it.
#pragma once

#include "clgauge/platform/control_group.hpp"
#include "clgauge/platform/sensor.hpp"
#include "clgauge/results/model.hpp"

namespace clgauge {

/// Null if the system has none for this device.
std::unique_ptr<sensor> sensor_of(const device_info& device);
/// One whose energy can be read. Throws input_error with the reason.
std::unique_ptr<sensor> energy_sensor_of(const device_info& device);

class telemetry {
 public:
  /// Before any worker has opened the device, so that the processes on it are others'.
  explicit telemetry(const device_info& device);

  /// Marks the row if it was throttled in the visit that has just ended.
  void review(measurement& row);
  [[nodiscard]] const telemetry_report& report() const { return report_; }

 private:
  bool on_host_;
  std::unique_ptr<sensor> sensor_;
  control_group group_;
  telemetry_report report_;
  std::string cause_;
  std::size_t quota_stops_ = 0;
  host_clock::time_point asked_, read_, stopped_;
};

}  // namespace clgauge
