#include "clgauge/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <latch>
#include <memory>
#include <system_error>
#include <thread>

namespace clgauge {
namespace {

/// It outlives the call for the sake of a thread that only starts once all slices are done.
struct shared_loop {
  shared_loop(std::size_t elements, std::size_t length, const std::function<void(std::size_t, std::size_t)>& each)
      : count(elements),
        grain(length),
        body(each),
        unfinished(static_cast<std::ptrdiff_t>((count + grain - 1) / grain)) {}

  void take_slices() {
    for (auto first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
      try {
        if (!failed) body(first, std::min(count, first + grain));
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
      unfinished.count_down();
    }
  }

  std::size_t count, grain;
  const std::function<void(std::size_t, std::size_t)>& body;
  std::latch unfinished;
  std::atomic<std::size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
};

}  // namespace

void parallel_for(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
  const auto loop = std::make_shared<shared_loop>(count, grain, body);
  // Starting a thread costs about as much as a short slice, so each gets at least two.
  const auto threads =
      count < 4 * grain ? 1 : std::min<std::size_t>(std::thread::hardware_concurrency(), count / grain / 2);
  try {
    // On a busy host, joining would wait for each thread to get its first turn on a core.
    for (std::size_t started = 1; started < threads && loop->next < count; ++started)
      std::thread([loop] { loop->take_slices(); }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): those that did start share the work
  }
  loop->take_slices();
  loop->unfinished.wait();
  if (loop->failure) std::rethrow_exception(loop->failure);
}

}  // namespace clgauge
