#include "clgauge/measure/cache_flush.hpp"

#include "clgauge/base/error.hpp"
#include "clgauge/spec/source.hpp"

namespace clgauge {

void require_beyond_cache(const device_facts& facts) {
  if (facts.beyond_cache == 0)
    throw unsupported("the device is too small or too slow for a buffer well beyond its caches");
}

cache_flush::cache_flush(workbench& bench) : bench_(bench) {
  require_beyond_cache(bench.facts);
  const auto bytes = bench.facts.beyond_cache / 2;
  bench.reserve_more(bytes);
  lines_ = bench.device_scratch(workbench::flush_slot, bytes);
  // Any contents will do, but the word that counts the flushes needs a known start.
  lines_->write(bytes - sizeof count_, std::as_bytes(std::span(&count_, 1)));
  kernel_ = compute::kernel(bench.device.program(joined_sources({{"kernels/internal/flush.cl", true}}), ""), "flush");
  kernel_.set_arg(0, lines_->buffer());
}

cl_uint cache_flush::last_word() const {
  cl_uint word = 0;
  lines_->read(lines_->size() - sizeof word, std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

void cache_flush::run() {
  // A CPU's last cache keeps lines that were used again in preference to those that only stream through it. So there,
  // each part of the buffer is used again while it is still cached.
  const bool cpu = bench_.device.info().is_cpu();
  const auto items = lines_->size() / sizeof(cl_uint4);
  const auto part = cpu ? std::max<std::size_t>(items / 16, 1) : items;
  const cl_uint passes = cpu ? 3 : 1;
  for (std::size_t first = 0; first < items; first += part) {
    for (cl_uint pass = 0; pass < passes; ++pass)
      bench_.device.queue().enqueue_1d_range_kernel(kernel_, first, std::min(part, items - first), 0);
  }
  count_ += passes;
  if (last_word() != count_) throw wrong_result("the kernel that flushes the cache did not run");
}

}  // namespace clgauge
