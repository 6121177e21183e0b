// The supervisor's handle on one worker. Any call may throw process_lost or interrupted; a call that failed in the
// worker throws input_error or std::runtime_error.
#pragma once

#include <functional>

#include "clgauge/measure/request.hpp"
#include "clgauge/measure/traits.hpp"
#include "clgauge/platform/process.hpp"
#include "clgauge/results/json.hpp"
#include "commands/options.hpp"
#include "workers/findings.hpp"
#include "workers/scheduled_row.hpp"

namespace clgauge::cli {

/// How to start a worker: this program again, with the same arguments.
struct launcher {
  launcher(const options& given, const stop_signals& stops);

  std::vector<std::string> command;
  seconds timeout;
  const stop_signals& signals;
  std::shared_ptr<const std::filesystem::path> data_directory;  ///< for what data commands make
};

/// What a worker's own options ask for.
struct greeting {
  std::string device;
  std::string catalog;
  std::vector<scheduled_row> rows;
  bool built_in = true;
};

using search_listener = std::function<void(const search_news&)>;

class remote_worker {
 public:
  remote_worker(const launcher& how, environment changes);

  void dismiss() { child_.dismiss(); }

  greeting greet();
  /// Has it load the drivers, without waiting for that. `discover` then only takes the answer.
  void start_discovery();
  std::vector<platform_info> discover();
  std::string load_error(const std::string& library);
  void open(const device_info& device);
  std::string kernel_template(const std::filesystem::path& target);
  device_traits probe_device();
  /// Gets ready for rows, with what earlier workers found.
  void begin(const std::string& catalog, const device_traits& traits, const findings& found);
  /// Adds to `found`.
  row_outcome run(const row_request& request, findings& found, const search_listener& listen);

 private:
  json call(const json& request, const search_listener& listen = {});
  json answer(const search_listener& listen = {});

  seconds timeout_;
  std::shared_ptr<const std::filesystem::path> data_directory_;
  process child_;
  bool discovering_ = false;
};

}  // namespace clgauge::cli
