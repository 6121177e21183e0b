#include "clgauge/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace clgauge {

void parallel_for(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
  std::atomic<std::size_t> next{0};
  std::once_flag first_failure;
  std::exception_ptr failure;
  const auto take_slices = [&] {
    try {
      for (auto first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
        body(first, std::min(count, first + grain));
      }
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    // Starting a thread costs about as much as a short slice, so each gets at least two.
    const auto threads =
        count < 4 * grain ? 1 : std::min<std::size_t>(std::thread::hardware_concurrency(), count / grain / 2);
    std::vector<std::jthread> helpers;
    for (std::size_t started = 1; started < threads; ++started) helpers.emplace_back(take_slices);
    take_slices();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace clgauge
