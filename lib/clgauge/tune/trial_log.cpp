#include "clgauge/tune/trial_log.hpp"

#include <algorithm>

#include "clgauge/base/error.hpp"

namespace clgauge {

void trial_log::adopt(std::size_t point, const trial& made) {
  add(point, made, nullptr);
  unused_.insert(point);
}

void trial_log::add(std::size_t point, const trial& made, const std::exception_ptr& failure) {
  trials_.push_back(made);
  auto& known = times_.try_emplace(point, made.cost()).first->second;
  known = std::min(known, made.cost());
  if (made.time > 0) best_ = std::min(best_, made.time * 1e-9);
  if (auto& first = made.fault.empty() ? obstacle_ : rejection_; !first) first = failure;
}

bool trial_log::answers(std::size_t point) { return unused_.erase(point) > 0 || (has(point) && !time_if_any(point)); }

std::optional<double> trial_log::time_if_any(std::size_t point) const {
  return has(point) && times_.at(point) > 0 ? std::optional(times_.at(point)) : std::nullopt;
}

std::vector<std::size_t> trial_log::points() const {
  std::vector<std::size_t> all(times_.size());
  std::ranges::transform(times_, all.begin(), [](const auto& entry) { return entry.first; });
  return all;
}

void trial_log::fail() const {
  if (rejection_) std::rethrow_exception(rejection_);
  for (const auto& each : trials_) {
    if (!each.fault.empty()) throw std::runtime_error("with " + to_string(each.tried) + ": " + each.fault);
  }
  if (obstacle_) std::rethrow_exception(obstacle_);
  throw unsupported("no variant can run on this device at this size");
}

}  // namespace clgauge
