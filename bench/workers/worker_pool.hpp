// One device's workers, of which each takes over from the last: the device's traits, and what was verified.
#pragma once

#include <functional>

#include "clgauge/measure/telemetry.hpp"
#include "workers/compiler_pool.hpp"
#include "workers/inventory.hpp"

namespace clgauge::cli {

/// A worker gets ready by `start`, `open` and `begin`. All that talk to it throw as remote_worker does.
class worker_pool {
 public:
  /// `catalog` is the fingerprint that each worker must arrive at. Throws unsupported for another byte order.
  worker_pool(launcher how, target device, std::string catalog);

  [[nodiscard]] const device_info& device() const { return device_.info; }
  [[nodiscard]] seconds timeout() const { return how_.timeout; }
  [[nodiscard]] bool has_worker() const { return worker_ != nullptr; }

  [[nodiscard]] const telemetry_report& watched() const { return telemetry_.report(); }
  [[nodiscard]] const std::optional<device_traits>& traits() const { return traits_; }

  verified_cache& verified() { return verified_; }

  /// Keeps a worker that has not opened a device yet, if there is one, for a later `start`.
  void add_spare(std::unique_ptr<remote_worker> spare);
  /// Loading a GPU's driver takes longer than measuring a row. So up to two workers for later rounds do that while the
  /// first one opens the device, and then sleep.
  void expect_rounds(std::size_t rounds) { spares_wanted_ = std::min<std::size_t>(rounds - 1, 2); }

  /// A fresh worker takes the place of the present one.
  void start();
  /// Opens the device. It times nothing and starts no process, so any thread may call it beside another pool's.
  void open();
  /// Gets ready for rows. The first time, that probes the device; a worker that dies of it is shown to `on_loss` and
  /// replaced, and the rows go by the host's clock.
  void begin(const std::function<void(status)>& on_loss);
  row_outcome run(const row_request& request, const search_listener& listen);

  /// A GPU's driver takes a while to clean up. That overlaps with the next worker's start, but with no sample.
  void dismiss();
  /// The same for the compilers too, which outlive a worker that a variant has killed.
  void dismiss_all();

 private:
  launcher how_;
  target device_;
  std::string catalog_;
  std::vector<std::unique_ptr<remote_worker>> spares_, loading_, dismissed_;
  std::size_t spares_wanted_ = 0;
  std::unique_ptr<remote_worker> worker_;
  compiler_pool compilers_;
  std::optional<device_traits> traits_;
  verified_cache verified_;
  telemetry telemetry_;
};

/// A worker died, hung, or answered with an error.
struct worker_failure {
  status outcome = status::failed;
  std::string reason;
  bool bad_input = false;
  std::string doing;  ///< what a worker that was lost had last told of

  [[nodiscard]] std::string whole_reason() const { return reason + (doing.empty() ? "" : ", with " + doing); }
  /// The outcome of the row that it costs.
  [[nodiscard]] row_outcome of(const std::string& row) const;
};

/// Runs `step`, which talks to a worker. Only `interrupted` is passed on.
std::optional<worker_failure> failure_in(const std::function<void()>& step);

}  // namespace clgauge::cli
