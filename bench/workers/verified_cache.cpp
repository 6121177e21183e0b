#include "workers/verified_cache.hpp"

#include "clgauge/platform/process.hpp"
#include "clgauge/results/cache_file.hpp"
#include "workers/protocol.hpp"

namespace clgauge::cli {
namespace {

/// Several default runs' worth. Each worker is sent all of them, so beyond this they start afresh.
constexpr std::size_t most_entries = 2000;

}  // namespace

verified_cache verified_cache::load(const device_info& device) {
  verified_cache found;
  cache_file("digests", device).read([&](const json& stored) {
    if (stored.at("build") == own_build())
      found = {stored.at("passed").get<decltype(passed)>(), stored.at("digests").get<decltype(digests)>()};
  });
  return found;
}

void verified_cache::save(const device_info& device) const {
  const auto& kept = passed.size() + digests.size() <= most_entries ? *this : verified_cache{};
  cache_file("digests", device).write({{"build", own_build()}, {"passed", kept.passed}, {"digests", kept.digests}});
}

}  // namespace clgauge::cli
