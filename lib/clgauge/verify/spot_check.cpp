#include "clgauge/verify/spot_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {

spot_check::spot_check(std::string name, value_type type, region& memory, std::span<const std::byte> initial)
    : name_(std::move(name)), memory_(&memory), in_place_(!initial.empty()) {
  const auto width = size_of(type.scalar);
  const auto count = memory.size() / width;
  // The last element shows work that was cut short; one inside gets past a border that stays as it was.
  for (auto index : {count - 1, count * 618 / 1000}) {
    if (type.is_padding(index)) --index;
    std::vector<std::byte> bytes(width);
    memory.read(index * width, bytes);
    if (in_place_) {
      const auto before = initial.subspan(index * width, width);
      if (std::ranges::equal(before, bytes)) continue;
      std::ranges::copy(before, bytes.begin());
    } else {
      for (auto& byte : bytes) byte = ~byte;
    }
    probes_.push_back({index * width, std::move(bytes)});
  }
}

void spot_check::spoil() {
  if (probes_.empty()) return;
  const auto& next = probes_[++turn_ % probes_.size()];
  if (!in_place_) memory_->write_queued(next.offset, next.before);
}

void spot_check::record() {
  if (probes_.empty()) return;
  const auto at = turn_ % probes_.size();
  readings_.push_back({at, memory_->read_queued(probes_[at].offset, probes_[at].before)});
}

void spot_check::confirm() {
  if (probes_.empty()) return;
  std::vector<std::byte> now;
  if (readings_.empty()) {
    const auto at = turn_ % probes_.size();
    now = probes_[at].before;
    memory_->read(probes_[at].offset, now);
    readings_.push_back({at, now});
  }
  for (const auto& [at, after] : std::exchange(readings_, {})) {
    if (std::ranges::equal(after, probes_[at].before))
      throw wrong_result(fmt::format("a timed run left {}[{}] unwritten", name_, probes_[at].offset / after.size()));
  }
}

}  // namespace clgauge
