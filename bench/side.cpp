#include "side.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/pattern.hpp"

namespace clgauge::cli {

side::side(std::string option, const std::string& command, const options& given, const stop_signals& signals)
    : how_(given, signals) {
  how_.command = {"sh", "-c", command};
  try {
    greeting_ = remote_worker(how_, {}).greet();
    auto found = take_inventory(how_, false);
    const auto targets = select_targets(found, given.device == "all" ? greeting_.device : given.device);
    if (targets.size() > 1)
      throw input_error(fmt::format("it selects {} devices; choose one with --device", targets.size()));
    device_ = targets.front();
    unused_ = std::move(found.finder);
  } catch (const process_lost& lost) {
    throw input_error(fmt::format("{}: '{}' did not start a working clgauge: {}", option, command, lost.what()));
  } catch (const std::runtime_error& error) {
    throw input_error(fmt::format("{}: {}", option, error.what()));
  }
  row_filter(given.filter).apply(greeting_.rows, std::identity());
}

template <typename Step>
void side::attempt(Step step) {
  if (failure_) return;
  try {
    step();
  } catch (const process_lost& lost) {
    failure_ = {"", lost.outcome, lost.what()};
  } catch (const input_error&) {
    throw;
  } catch (const std::runtime_error& error) {
    failure_ = {"", status::failed, error.what()};
  }
}

void side::start() {
  if (worker_) worker_->dismiss();
  dismissed_ =
      std::exchange(worker_, unused_ ? std::move(unused_) : std::make_unique<remote_worker>(how_, device_.changes));
  failure_.reset();
}

void side::open() {
  attempt([&] { worker_ = open_target(how_, device_, std::move(worker_)); });
  dismissed_.reset();
}

void side::begin() {
  attempt([&] {
    if (!device().little_endian) throw input_error("the device is big-endian, and the host is little-endian");
    if (!traits_) traits_ = worker_->survey();
    worker_->begin(greeting_.catalog, *traits_, passed_);
  });
}

row_outcome side::ask(const row_request& request) {
  row_outcome outcome;
  attempt([&] { outcome = worker_->run(request, passed_); });
  if (failure_) outcome.unmeasured = {request.name, failure_->outcome, failure_->reason};
  if (outcome.bad_input) throw input_error(outcome.unmeasured.value().reason);
  return outcome;
}

}  // namespace clgauge::cli
