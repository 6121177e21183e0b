#include "clgauge/workload/cache_sweep.hpp"

#include <numeric>

#include "clgauge/base/error.hpp"
#include "clgauge/spec/source.hpp"

namespace clgauge {
namespace {

/// As in the kernel.
constexpr std::uint32_t step = 2'654'435'761U;

compute::kernel kernel_of(session& device, const char* entry) {
  return {device.program(joined_sources({{"kernels/internal/sweep.cl", true}}), ""), entry};
}

}  // namespace

cache_sweep::cache_sweep(workbench& bench, std::size_t most_bytes)
    : device_(bench.device),
      prepare_(kernel_of(device_, "prepare")),
      sweep_(kernel_of(device_, "sweep")),
      group_(std::min<std::size_t>(
          256, sweep_.get_work_group_info<std::size_t>(device_.device(), CL_KERNEL_WORK_GROUP_SIZE))),
      items_(group_ * device_.info().compute_units),
      words_(device_.context(), most_bytes),
      sums_(bench.device_scratch(0, items_ * sizeof(cl_uint))) {
  prepare_.set_arg(0, words_);
}

void cache_sweep::choose(std::size_t bytes, std::size_t passes) {
  vectors_ = bytes / sizeof(cl_uint4);
  passes_ = passes;
  if (vectors_ > prepared_) device_.queue().enqueue_1d_range_kernel(prepare_, prepared_, vectors_ - prepared_, 0);
  prepared_ = std::max(prepared_, vectors_);
  sweep_.set_args(words_, sums_->buffer(), static_cast<cl_uint>(vectors_), static_cast<cl_uint>(passes), cl_uint{0});
}

work cache_sweep::declare() const {
  return {.bytes = static_cast<double>(vectors_ * sizeof(cl_uint4) * passes_), .traces_every_command = true};
}

void cache_sweep::enqueue(trace& commands) {
  commands.add(device_.queue().enqueue_1d_range_kernel(sweep_, 0, items_, group_));
}

void cache_sweep::confirm() {
  std::vector<std::uint32_t> sums(items_);
  sums_->read(0, std::as_writable_bytes(std::span(sums)));
  const std::uint64_t words = 4 * vectors_;
  if (std::accumulate(sums.begin(), sums.end(), std::uint32_t{0}) !=
      static_cast<std::uint32_t>(words / 2 * (words - 1) * step * passes_))
    throw wrong_result("the kernel that looks for the cache did not read all of its buffer");
}

check_report cache_sweep::check() {
  confirm();
  return {items_, 0};
}

}  // namespace clgauge
