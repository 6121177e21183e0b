#include "workers/worker_pool.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "clgauge/base/error.hpp"

namespace clgauge::cli {
namespace {

status status_of(const process_lost& lost) { return lost.hung ? status::timed_out : status::crashed; }

}  // namespace

worker_pool::worker_pool(launcher how, target device, std::string catalog)
    : how_(std::move(how)), device_(std::move(device)), catalog_(std::move(catalog)), telemetry_(device_.info) {
  if (!device_.info.little_endian) throw unsupported("the device is big-endian, and the host is little-endian");
}

void worker_pool::add_spare(std::unique_ptr<remote_worker> spare) {
  if (spare) spares_.push_back(std::move(spare));
}

void worker_pool::start() {
  dismiss();
  if (spares_.empty()) add_spare(std::make_unique<remote_worker>(how_, device_.changes));
  worker_ = std::move(spares_.back());
  spares_.pop_back();
  for (; spares_wanted_ > 0; --spares_wanted_)
    loading_.emplace_back(std::make_unique<remote_worker>(how_, device_.changes))->start_discovery();
}

void worker_pool::open() {
  // Whether or not the device opens, the last worker is gone by the end of this.
  const auto last = std::exchange(dismissed_, {});
  auto loading = std::exchange(loading_, {});
  worker_ = open_target(how_, device_, std::move(worker_));
  for (auto& each : loading) {
    each->discover();
    add_spare(std::move(each));
  }
}

void worker_pool::begin(const std::function<void(status)>& on_loss) {
  if (!traits_) {
    try {
      traits_ = worker_->probe_device();
    } catch (const process_lost& lost) {
      traits_.emplace().clock_fault = fmt::format("the clock could not be audited: {}", lost.what());
      on_loss(status_of(lost));
      start();
      open();
    }
    spdlog::debug("clock tick {:.0f} ns, round trip {:.1f} µs, {:.3g} steps a second, zero-copy {}",
                  traits_->tick * 1e9, traits_->roundtrip * 1e6, traits_->steps_per_second, traits_->zero_copy);
  }
  worker_->begin(catalog_, *traits_, verified_);
}

row_outcome worker_pool::run(const row_request& request, const search_listener& listen) {
  const auto start_compiler = [this] {
    auto changes = device_.changes;
    // PoCL compiles on its own threads. Pinned, those of all compilers would share the first core.
    changes.emplace("POCL_AFFINITY", "0");
    // NVIDIA's driver opens one context at a time, and spends most of that on channels that a compiler never uses.
    changes.emplace("CUDA_DEVICE_MAX_CONNECTIONS", "1");
    auto started = std::make_unique<remote_worker>(how_, changes);
    started->start_as_compiler(device_.as_worker_sees_it(), catalog_, traits_.value());
    return started;
  };
  const auto serve = [&](const compile_request& wanted) {
    return compilers_.serve(request.name, wanted, start_compiler, how_.timeout);
  };
  auto outcome = worker_->run(request, verified_, {listen, serve});
  if (outcome.measured) telemetry_.review(*outcome.measured);
  compilers_.cancel();
  return outcome;
}

void worker_pool::dismiss() {
  compilers_.cancel();
  if (worker_) dismissed_.emplace_back(std::move(worker_))->dismiss();
}

void worker_pool::dismiss_all() {
  dismiss();
  std::ranges::move(compilers_.dismiss(), std::back_inserter(dismissed_));
}

row_outcome worker_failure::of(const std::string& row) const {
  auto result = without_result(row, outcome, whole_reason());
  result.bad_input = bad_input;
  return result;
}

std::optional<worker_failure> failure_in(const std::function<void()>& step) {
  try {
    step();
    return std::nullopt;
  } catch (const interrupted&) {
    throw;
  } catch (const process_lost& lost) {
    return worker_failure{status_of(lost), lost.what(), false, lost.doing};
  } catch (const input_error& error) {
    return worker_failure{status::failed, error.what(), true};
  } catch (const std::exception& error) {
    return worker_failure{status::failed, error.what()};
  }
}

}  // namespace clgauge::cli
