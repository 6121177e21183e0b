// What workers have found out, and later ones need not: the outputs that passed, and the checksums of what was read
// back. For the built-in rows they are kept from run to run.
#pragma once

#include "clgauge/base/check_report.hpp"
#include "clgauge/base/digest.hpp"
#include "clgauge/base/memo.hpp"
#include "clgauge/device/info.hpp"

namespace clgauge::cli {

struct verified_cache {
  /// None unless this very executable saved them: its kernels, inputs and bounds are all part of what they vouch for.
  static verified_cache load(const device_info& device);
  void save(const device_info& device) const;

  memo<check_report>::entries passed;
  memo<digest>::entries digests;
};

}  // namespace clgauge::cli
