#include "clgauge/tune/variant_cache.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/results/json_fields.hpp"
#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

CLGAUGE_JSON(variant_cache::entry, source, chosen, runs)

namespace {

std::string source_of(const row& subject) { return fingerprint(subject.kernel->source + subject.kernel->options); }

}  // namespace

variant_cache::variant_cache(const device_info& device) {
  const auto directory = user_cache_directory();
  if (directory.empty()) return;
  const auto identity =
      fmt::format("{}\n{}\n{}\n{}", device.name, device.platform, device.driver, device.compute_units);
  path_ = directory / "clgauge" / fmt::format("variants-{}.json", fingerprint(identity));
  try {
    entries_ = json::parse(read_file(path_, 64 * mebi)).get<decltype(entries_)>();
  } catch (const std::exception& error) {
    spdlog::debug("no variants of an earlier run: {}", printable(error.what()));
  }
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
  if (!std::exchange(changed_, false) || path_.empty()) return;
  try {
    std::filesystem::create_directories(path_.parent_path());
    replace_file(path_, dump(entries_));
  } catch (const std::runtime_error& error) {
    spdlog::debug("the variants are not kept for the next run: {}", printable(error.what()));
  }
}

}  // namespace clgauge
