// Reads of a buffer's start, in any length, whose rates show the device's last cache.
#pragma once

#include "clgauge/workload/workload.hpp"

namespace clgauge {

class cache_sweep final : public workload {
 public:
  /// `most_bytes` is at most 4 GiB.
  cache_sweep(workbench& bench, std::size_t most_bytes);

  /// From now on a unit reads the first `bytes`, a multiple of 16, that many times.
  void choose(std::size_t bytes, std::size_t passes);

  [[nodiscard]] work declare() const override;
  void reset() override { sums_->poison(); }
  void arm() override { sums_->poison(); }
  void enqueue(trace& commands) override;
  void confirm() override;
  check_report check() override;

 private:
  session& device_;
  compute::kernel prepare_, sweep_;
  std::size_t group_, items_;
  compute::buffer words_;
  std::shared_ptr<device_region> sums_;
  std::size_t vectors_ = 0, prepared_ = 0, passes_ = 0;
};

}  // namespace clgauge
