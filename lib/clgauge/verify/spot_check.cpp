#include "clgauge/verify/spot_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {

spot_check::spot_check(std::string name, const clgauge::record& element, region& memory,
                       std::span<const std::byte> initial)
    : name_(std::move(name)), memory_(&memory), in_place_(!initial.empty()) {
  const auto count = memory.size() / element.size;
  // The last element shows work that was cut short; one inside gets past a border that stays as it was.
  for (const auto index : {count - 1, count * 618 / 1000}) {
    for (const auto& field : element.fields) {
      const auto offset = index * element.size + field.offsets[index + 1 == count ? field.offsets.size() - 1 : 0];
      std::vector<std::byte> bytes(size_of(field.type));
      memory.read(offset, bytes);
      const bool number = is_floating(field.type) && !std::isnan(load({field.type, bytes}, 0));
      if (in_place_) {
        const auto before = initial.subspan(offset, bytes.size());
        if (std::ranges::equal(before, bytes)) continue;
        std::ranges::copy(before, bytes.begin());
      } else {
        for (auto& byte : bytes) byte = ~byte;
      }
      probes_.push_back({offset, std::move(bytes), number});
      break;
    }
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
    if (std::ranges::equal(after, probes_[at].before) || (probes_[at].was_a_number && region::looks_poisoned(after)))
      throw wrong_result(fmt::format("a timed run left {}[{}] unwritten", name_, probes_[at].offset / after.size()));
  }
}

}  // namespace clgauge
