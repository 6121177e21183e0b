// What the buffer cache keeps, drops and reuses.
#include "clgauge/workload/buffer_cache.hpp"

#include "clgauge/base/text.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

/// Each item counts how often it has been reused.
std::shared_ptr<int> get(buffer_cache& cache, const std::string& key, std::size_t mebibytes) {
  return cache.get_recycling<int>(key, mebibytes * mebi,
                                  [](const auto& spare) { return std::make_shared<int>(spare ? *spare + 1 : 0); });
}

TEST(BufferCache, DropsLargeItemsBeforeOlderSmallOnes) {
  buffer_cache cache;
  cache.set_limit(100 * mebi);
  get(cache, "small a", 4);
  get(cache, "large a", 64);
  get(cache, "other a", 64);
  EXPECT_TRUE(cache.has_all({"small a", "other a"}));
  EXPECT_FALSE(cache.has_all({"small a", "large a"}));
}

TEST(BufferCache, ReusesOnlyAnIdleItemOfTheSameKindAndSizeAndOnlyWhenFull) {
  buffer_cache cache;
  cache.set_limit(130 * mebi);
  EXPECT_EQ(*get(cache, "device a", 64), 0);
  const auto in_use = get(cache, "device b", 64);
  EXPECT_EQ(*in_use, 0);
  EXPECT_EQ(*get(cache, "device c", 64), 1);
  EXPECT_EQ(*get(cache, "device d", 64), 2);
  EXPECT_EQ(*get(cache, "device d", 64), 2);
  EXPECT_EQ(*get(cache, "input d", 64), 0);
  EXPECT_EQ(*get(cache, "input e", 32), 0);
  EXPECT_TRUE(cache.has_all({"device b"}));
}

}  // namespace
}  // namespace clgauge
