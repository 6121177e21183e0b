// One side of `ab`: a command that starts a clgauge executable, and the worker that it last became.
#pragma once

#include "workers/worker_pool.hpp"

namespace clgauge::cli {

class ab_participant {
 public:
  /// Asks the command for its rows and its device. Throws input_error, beginning with `option`, if it is no clgauge, or
  /// does not select one usable device.
  static ab_participant of(std::string_view option, const std::string& command, const options& given,
                           const stop_signals& signals);

  [[nodiscard]] const device_info& device() const { return workers_.device(); }
  [[nodiscard]] const std::vector<std::string>& rows() const { return rows_; }

  /// The worker_pool's three steps. A failure in the last two comes back from `ask`.
  void start() { workers_.start(); }
  void open();
  void begin();

  /// A worker that dies, or never got ready, gives an outcome like any other. Throws input_error for a bad kernel file.
  row_outcome ask(const row_request& request);

 private:
  ab_participant(std::vector<std::string> rows, worker_pool workers)
      : rows_(std::move(rows)), workers_(std::move(workers)) {}

  std::vector<std::string> rows_;
  worker_pool workers_;
  std::optional<worker_failure> failure_;
};

}  // namespace clgauge::cli
