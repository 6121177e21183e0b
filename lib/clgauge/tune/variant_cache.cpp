#include "clgauge/tune/variant_cache.hpp"

#include "clgauge/base/digest.hpp"
#include "clgauge/results/json_fields.hpp"
#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

CLGAUGE_JSON(variant_cache::entry, source, chosen, runs)

namespace {

std::string source_of(const row& subject) { return fingerprint(subject.kernel->source + subject.kernel->options); }

}  // namespace

variant_cache::variant_cache(const device_info& device) : file_("variants", device) {
  file_.read([this](const json& stored) { entries_ = stored.get<decltype(entries_)>(); });
}

std::optional<variant> variant_cache::find(const row& subject) const {
  const auto found = entries_.find(subject.name());
  if (!subject.tuned || found == entries_.end() || found->second.source != source_of(subject)) return std::nullopt;
  return found->second.chosen;
}

std::size_t variant_cache::runs(const row& subject) const {
  return entries_.contains(subject.name()) ? entries_.at(subject.name()).runs : 0;
}

void variant_cache::remember(const row& subject, const variant& chosen) {
  entries_[subject.name()] = {source_of(subject), chosen, runs(subject) + 1};
  changed_ = true;
}

void variant_cache::save() {
  if (std::exchange(changed_, false)) file_.write(entries_);
}

}  // namespace clgauge
