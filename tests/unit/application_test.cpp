// What profile and capture work out without a device.
#include <numeric>
#include <random>

#include "clgauge/base/text.hpp"
#include "clgauge/capture/program_store.hpp"
#include "clgauge/capture/typed_form.hpp"
#include "clgauge/profile/profile.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

TEST(BusyTime, EqualsACountOfTheTicksInAnyOrder) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    busy_time device;
    std::set<std::uint64_t> ticks;
    for (int command = 0; command < 1 + trial % 40; ++command) {
      const std::uint64_t start = random() % 500, end = start + 1 + random() % 30;
      device.add(start, end);
      for (auto tick = start; tick < end; ++tick) ticks.insert(tick);
    }
    EXPECT_EQ(device.span(), *ticks.rbegin() + 1 - *ticks.begin());
    EXPECT_EQ(device.idle(), device.span() - ticks.size());
  }
}

TEST(Profile, StaysSmallAndLosesNoTimeOverManyLaunchSizes) {
  profile times;
  const auto queue = times.add_queue({});
  constexpr std::uint64_t launches = 2 * busy_time::most_remembered;
  for (std::uint64_t at = 1; at <= launches; ++at)
    times.add(1, {.queue = queue, .global = {at}, .start = 10 * at, .end = 10 * at + 7});
  const auto& device = times.devices.at(0);
  std::uint64_t total = 0;
  for (const auto& each : device.commands) total += each.second.time;
  EXPECT_EQ(total, 7 * launches);
  EXPECT_EQ(device.busy.idle(), 3 * (launches - 1));
  EXPECT_LE(device.commands.size(), profile::most_classes + 1);
  EXPECT_LE(device.samples.size(), 512);
}

TEST(Capture, NamesAreFileNamesAndDifferInMoreThanCase) {
  EXPECT_EQ(file_stem("../a b\n$(x).h"), "_._a_b___x_.h");
  EXPECT_EQ(file_stem(std::string(999, 'k')).size(), 120);
  std::set<std::string> taken;
  EXPECT_EQ(take_name("Add", taken), "Add");
  EXPECT_EQ(take_name("add", taken), "add-2");
  EXPECT_EQ(shell_word("it's"), R"('it'\''s')");
}

TEST(Capture, FloatsAreToldFromPixelsAndIntegers) {
  std::mt19937 random(1);
  for (int level = 0; level < 250; ++level) {
    std::vector<float> floats(500);
    std::vector<int> integers(500);
    std::vector<unsigned char> smooth(2000), noise(2000);
    for (auto& each : floats) each = std::normal_distribution<float>(0, 1.0F + static_cast<float>(level))(random);
    for (auto& each : integers) each = static_cast<int>(random() % 100'000) - level;
    for (auto& each : smooth) each = static_cast<unsigned char>(level + random() % 6);
    for (auto& each : noise) each = static_cast<unsigned char>(random());
    EXPECT_TRUE(looks_like_floats(std::as_bytes(std::span(floats))));
    EXPECT_FALSE(looks_like_floats(std::as_bytes(std::span(integers))));
    EXPECT_FALSE(looks_like_floats(std::as_bytes(std::span(smooth))));
    EXPECT_FALSE(looks_like_floats(std::as_bytes(std::span(noise))));
    const auto bytes = std::as_bytes(std::span(noise));
    EXPECT_THAT(from_hex(to_hex(std::string(noise.begin(), noise.end()))).value(), testing::ElementsAreArray(bytes));
  }
  EXPECT_EQ(from_hex("0g"), std::nullopt);
  EXPECT_EQ(from_hex("012"), std::nullopt);
}

}  // namespace
}  // namespace clgauge
