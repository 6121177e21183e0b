#include "clgauge/verify/spot_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {

spot_check::spot_check(std::string name, const clgauge::record& element, region& memory,
                       std::span<const std::byte> initial)
    : name_(std::move(name)), memory_(&memory), in_place_(!initial.empty()) {
  const auto watch = [&](std::size_t index, bool last_lane) {
    std::vector<std::byte> whole(element.size);
    memory.read(index * element.size, whole);
    for (const auto& field : element.fields) {
      for (std::size_t lane = 0; lane < field.offsets.size(); ++lane) {
        const auto place = field.offsets[last_lane ? field.offsets.size() - 1 - lane : lane];
        const auto now = std::span(whole).subspan(place, size_of(field.type));
        std::vector<std::byte> before(now.size());
        if (in_place_) {
          std::ranges::copy(initial.subspan(index * element.size + place, now.size()), before.begin());
        } else {
          std::ranges::transform(now, before.begin(), [](std::byte each) { return ~each; });
        }
        if (std::ranges::equal(before, now)) continue;
        const bool number = is_floating(field.type) && !std::isnan(load({field.type, now}, 0));
        probes_.push_back({index * element.size + place, std::move(before), number});
        return;
      }
    }
  };
  // The last element shows work that was cut short; one inside gets past a border that stays as it was.
  const auto count = memory.size() / element.size;
  watch(count - 1, true);
  watch(count * 618 / 1000, false);
  if (!probes_.empty() || !in_place_) return;
  // Work in place may change only a few elements.
  std::vector<std::byte> now(memory.size());
  memory.read(0, now);
  const auto changed = static_cast<std::size_t>(std::ranges::mismatch(now, initial).in1 - now.begin());
  if (changed < now.size()) watch(changed / element.size, false);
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
