// One side of `ab`: a command that starts a clgauge executable.
#pragma once

#include "workers/worker_pool.hpp"

namespace clgauge::cli {

struct ab_participant {
  /// Asks the command for its rows and its device. Throws input_error, beginning with `option`, if it is no clgauge, or
  /// does not select one usable device.
  static ab_participant of(std::string_view option, const std::string& command, const options& given,
                           const stop_signals& signals);

  std::vector<scheduled_row> rows;
  bool built_in = true;
  row_request asked;  ///< what its options say of tuning and energy
  worker_pool workers;
};

}  // namespace clgauge::cli
