#include "workers/compiler_pool.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "clgauge/base/text.hpp"

namespace clgauge::cli {
namespace {

/// Stands for the time of a variant that did not compile.
constexpr seconds no_time{1e-9};

}  // namespace

seconds compiler_pool::serve(const std::string& row, const compile_request& request, const starter& start,
                             seconds timeout) {
  set_paused(request.wanted == compile_request::action::pause);
  if (request.wanted == compile_request::action::cancel) cancel();
  return request.wanted == compile_request::action::await ? await(row, request, start, timeout) : seconds();
}

void compiler_pool::set_paused(bool paused) {
  if (std::exchange(paused_, paused) == paused) return;
  for (const auto& each : compilers_) {
    if (each.job) paused ? each.worker->child().pause() : each.worker->child().resume();
  }
}

void compiler_pool::collect() {
  for (auto each = compilers_.begin(); each != compilers_.end();) {
    try {
      if (const auto time = each->job ? each->worker->compile_time() : std::nullopt)
        compiled_[to_string(std::exchange(each->job, std::nullopt).value())] = std::max(*time, no_time);
      ++each;
    } catch (const std::runtime_error& error) {
      spdlog::debug("a compiler is lost: {}", printable(error.what()));
      cannot_start_ = cannot_start_ || each->worker->is_starting();
      compiled_[to_string(each->job.value())] = no_time;
      each = compilers_.erase(each);
    }
  }
}

void compiler_pool::hand_out(const std::string& row, std::size_t most, const starter& start) {
  for (auto each = compilers_.begin(); !queue_.empty(); ++each) {
    if (each == compilers_.end()) {
      if (cannot_start_ || compilers_.size() >= most) return;
      each = compilers_.insert(each, {start()});
      spdlog::debug("started compiler {}", compilers_.size());
    }
    if (each->job) continue;
    each->worker->start_compiling(row, each->job.emplace(std::move(queue_.front())));
    queue_.pop_front();
  }
}

seconds compiler_pool::await(const std::string& row, const compile_request& request, const starter& start,
                             seconds timeout) {
  queue_.append_range(request.upcoming);
  for (const auto began = host_clock::now();;) {
    collect();
    hand_out(row, request.compilers, start);
    if (const auto done = compiled_.extract(to_string(request.awaited))) return done.mapped();
    const auto owner = std::ranges::find(compilers_, request.awaited, &compiler::job);
    if (owner == compilers_.end()) return std::erase(queue_, request.awaited) > 0 ? no_time : seconds();
    if (since(began) >= timeout) {
      if (!owner->worker->is_starting()) throw process_lost::silence(timeout);
      cannot_start_ = true;
      compilers_.erase(owner);
      return no_time;
    }
    std::vector<const process*> busy;
    for (const auto& each : compilers_) {
      if (each.job) busy.push_back(&each.worker->child());
    }
    process::wait_for_any(busy, timeout - since(began));
  }
}

void compiler_pool::cancel() {
  queue_.clear();
  compiled_.clear();
  paused_ = false;
  for (const auto& each : compilers_) {
    if (each.job) each.worker->dismiss();
  }
  compilers_.remove_if([](const compiler& each) { return each.job.has_value(); });
}

std::vector<std::unique_ptr<remote_worker>> compiler_pool::dismiss() {
  std::vector<std::unique_ptr<remote_worker>> dismissed;
  for (auto& each : std::exchange(compilers_, {})) dismissed.emplace_back(std::move(each.worker))->dismiss();
  return dismissed;
}

}  // namespace clgauge::cli
