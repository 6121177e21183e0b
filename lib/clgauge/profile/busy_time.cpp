#include "clgauge/profile/busy_time.hpp"

#include <algorithm>

namespace clgauge {

void busy_time::add(std::uint64_t start, std::uint64_t end) {
  start = std::max(start, forgotten_);
  if (end < start) return;
  first_ = std::min(first_, start);
  const bool latest = stretches_.empty() || stretches_.back().end < start;
  const auto from = latest ? stretches_.end() : std::ranges::lower_bound(stretches_, start, {}, &stretch::end);
  auto to = from;
  for (; to != stretches_.end() && to->start <= end; ++to) {
    start = std::min(start, to->start);
    end = std::max(end, to->end);
    busy_ -= to->end - to->start;
  }
  busy_ += end - start;
  stretches_.insert(stretches_.erase(from, to), {start, end});
  if (stretches_.size() <= most_remembered) return;
  forgotten_ = stretches_.front().end;
  stretches_.pop_front();
}

}  // namespace clgauge
