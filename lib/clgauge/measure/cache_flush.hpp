// Empties the device's caches between samples, by running a kernel over a buffer that is several times their size.
#pragma once

#include "clgauge/workload/workbench.hpp"

namespace clgauge {

class cache_flush {
 public:
  /// Throws unsupported if the device cannot hold such a buffer.
  explicit cache_flush(workbench& bench);

  /// Throws wrong_result if the kernel did not run, since the next sample would then be a warm one.
  void run();

 private:
  [[nodiscard]] cl_uint last_word() const;

  workbench& bench_;
  std::shared_ptr<device_region> lines_;
  compute::kernel kernel_;
  cl_uint count_ = 0;
};

/// Throws unsupported if `facts` has no size that the caches cannot help with.
void require_beyond_cache(const device_facts& facts);

}  // namespace clgauge
