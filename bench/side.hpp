// One side of `ab`: a command that starts a clgauge executable, and the worker that it last became.
#pragma once

#include "inventory.hpp"

namespace clgauge::cli {

class side {
 public:
  /// Asks the command for its rows and its device. Throws input_error if it is no clgauge, or selects several devices.
  side(std::string option, const std::string& command, const options& given, const stop_signals& signals);

  [[nodiscard]] const device_info& device() const { return device_.info; }
  [[nodiscard]] const std::vector<std::string>& rows() const { return greeting_.rows; }

  /// A fresh worker begins to load its driver, while the last one dies.
  void start();
  /// Opens the device. Nothing is timed meanwhile, so both sides can do this at once.
  void open();
  /// Gets ready for rows; the first time, that takes samples. A failure in these two comes back from `ask`.
  void begin();

  /// A worker that dies, or never got ready, gives an outcome like any other.
  row_outcome ask(const row_request& request);

 private:
  template <typename Step>
  void attempt(Step step);

  launcher how_;
  greeting greeting_;
  target device_;
  std::unique_ptr<remote_worker> unused_, worker_, dismissed_;
  std::optional<unmeasured_row> failure_;
  std::optional<device_traits> traits_;
  ledger::entries passed_;
};

}  // namespace clgauge::cli
