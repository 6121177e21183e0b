// Statistics, the stopping rule and the clock audit, on made-up samples.
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "clgauge/analysis/growth.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/measure/clock_audit.hpp"
#include "clgauge/measure/stopping.hpp"
#include "clgauge/measure/visit_planner.hpp"
#include "clgauge/results/json.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

TEST(Intervals, EachHoldsTheTrueMedianAboutNineteenTimesInTwenty) {
  std::mt19937 random(5);
  for (const std::size_t count : {3, 6, 11, 40}) {
    int by_order = 0, by_t = 0;
    for (int attempt = 0; attempt < 2000; ++attempt) {
      const auto values = scattered(random, count, 0.2);
      const auto holds = [](interval range) { return range.low <= 1 && 1 <= range.high ? 1 : 0; };
      by_order += holds(quantile_interval(values, 0.5));
      by_t += holds(rounds_interval(values));
    }
    EXPECT_GT(by_t, 1850) << count;
    EXPECT_GT(by_order, count == 3 ? 1400 : 1880) << count;
    EXPECT_LT(by_order, 1995) << count;
  }
}

TEST(Intervals, MatchKnownValues) {
  EXPECT_EQ(median(std::vector<double>{4, 1, 3, 2}), 2.5);
  // Logarithms -1, 0 and 1: a standard error of 1 / sqrt(3), and t is 4.302653 at two degrees of freedom.
  EXPECT_NEAR(std::log(rounds_interval(std::vector{std::exp(-1), 1.0, std::exp(1)}).high),
              4.302653 / std::sqrt(3) + 0.002, 1e-6);
}

TEST(Intervals, ALowerQuartileIsHeldAsOften) {
  std::mt19937 random(7);
  const double truth = std::exp(-0.6745 * 0.2);
  int held = 0;
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const auto range = quantile_interval(scattered(random, 40, 0.2), 0.25);
    held += range.low <= truth && truth <= range.high ? 1 : 0;
  }
  EXPECT_THAT(held, AllOf(testing::Gt(1880), testing::Lt(1990)));
}

measurement visit_of(double event) {
  measurement visit{"kernel/k/plain/8", 8, true, "", event, 7, 10 * event};
  visit.summary = statistic::lower_quartile;
  visit.visits = 1;
  return visit;
}

TEST(Intervals, ARowsHoldsItsUsualFigureWhetherProcessesOrVisitsScatter) {
  for (const auto& [of_processes, of_visits] : {std::pair(0.05, 0.001), {0.0001, 0.05}, {0.03, 0.05}}) {
    std::mt19937 random(8);
    std::vector<measurement> rows;
    std::vector<double> figures;
    for (int run = 0; run < 600; ++run) {
      std::vector<measurement> rounds;
      for (const double level : scattered(random, 3, of_processes)) {
        std::vector<measurement> visits;
        for (const double time : scattered(random, 5, of_visits)) visits.push_back(visit_of(1000 * level * time));
        rounds.push_back(merge_visits(visits));
      }
      figures.push_back(rows.emplace_back(merge_rounds(rounds)).real_time());
    }
    const double usual = median(figures);
    const auto holds = [&](const measurement& row) { return row.range.low <= usual && usual <= row.range.high; };
    EXPECT_GT(std::ranges::count_if(rows, holds), 540) << of_processes;
  }
}

/// The samples taken, each costing `each` of wall time.
std::size_t samples_taken(const stopping_rule& rule, seconds each) {
  std::size_t count = 0;
  while (const auto batch = rule.next_batch(count, each * count)) count += batch;
  return count;
}

TEST(Stopping, EndsWithEnoughOrOutOfPatience) {
  const stopping_rule rule{.enough = 8, .patience = seconds(3)};
  EXPECT_EQ(samples_taken(rule, seconds(1e-4)), 8);
  EXPECT_EQ(samples_taken(rule, seconds(1)), 3);
  EXPECT_EQ(samples_taken(rule, seconds(60)), 1);
}

TEST(Stopping, KeepsTheUsersFloors) {
  EXPECT_EQ(samples_taken({.min_samples = 77}, seconds(1)), 77);
  EXPECT_GE(samples_taken({.min_time = seconds(0.5)}, seconds(1e-3)), 500);
}

TEST(Stopping, WarmingLastsForAsLongAsLaunchesGain) {
  const auto launches_taken = [](std::vector<double> microseconds) {
    for (auto& each : microseconds) each *= 1e-6;
    std::size_t count = 1;
    while (count < microseconds.size() && still_warming(std::span(microseconds).first(count))) ++count;
    return count;
  };
  // Two variants of a transpose on PoCL. The first looks the slower for three launches.
  EXPECT_EQ(launches_taken({558, 367, 292, 229, 190, 197, 184, 178, 154, 145, 141, 144, 145, 148, 140, 134}), 14);
  EXPECT_EQ(launches_taken({547, 254, 224, 228, 225, 227, 240, 227}), 6);
  EXPECT_EQ(launches_taken({9000, 8000, 7000}), 1);
}

TEST(VisitPlanner, SpendsItsTimeWhereVisitsDisagree) {
  // Steady, a little noisy, very noisy, as noisy but costly, too costly, and one that was retired.
  const std::vector spreads{0.0001, 0.03, 0.3, 0.3, 0.3, 0.3};
  const std::vector costs{1e-3, 1e-3, 1e-3, 9e-3, 0.1, 1e-3};
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    visit_planner planner(spreads.size());
    std::vector<int> visits(spreads.size());
    seconds left(0.15);
    const auto visit = [&](std::size_t row) {
      planner.record(row, scattered(random, 1, spreads[row])[0], seconds(costs[row]));
      ++visits[row];
    };
    for (std::size_t row = 0; row < spreads.size(); ++row) visit(row);
    planner.retire(5);
    for (std::vector<std::size_t> pass; !(pass = planner.next_pass(left, seconds(0.05))).empty();) {
      EXPECT_EQ(std::set(pass.begin(), pass.end()).size(), pass.size());
      for (const auto row : pass) left -= seconds(costs[row]);
      std::ranges::for_each(pass, visit);
    }
    EXPECT_GE(left, seconds(0));
    EXPECT_THAT(visits, testing::ElementsAre(4, testing::Lt(visits[2]), testing::Gt(15), testing::Lt(visits[2]), 1, 1));
    planner.start_round();
    EXPECT_THAT(planner.next_pass(seconds(1), seconds(1)), testing::IsEmpty());
  }
}

TEST(Growth, FollowsThePowerOfTheLastTwoSizes) {
  EXPECT_EQ(extrapolate({}, 64), 0);
  EXPECT_EQ(extrapolate({{64, 1}}, 64), 0);
  EXPECT_NEAR(extrapolate({{16, 1}}, 64), 4, 1e-9);
  EXPECT_NEAR(extrapolate({{1, 9}, {4, 1}, {16, 16}, {256, 1}}, 64), 256, 1e-9);
  // Overheads can hide the growth, and a disturbance can feign one.
  EXPECT_NEAR(extrapolate({{4, 2}, {16, 1}}, 64), 4, 1e-9);
  EXPECT_NEAR(extrapolate({{15, 1}, {16, 9}}, 64), 9 * 64, 1e-9);
}

/// Work of about a millisecond on a machine that delays the host by up to `delay`, with stamps that `distort` changes.
template <typename Distort>
std::vector<sample> timeline(unsigned seed, double delay, Distort distort) {
  std::mt19937 random(seed);
  const auto up_to = [&](double most) {
    return static_cast<std::uint64_t>(std::uniform_real_distribution(0.0, most)(random) * 1e9);
  };
  std::vector<sample> samples(20);
  std::uint64_t now = 1'000'000'000;
  for (auto& each : samples) {
    const auto began = now;
    stamps read;
    read.queued = now += up_to(delay);
    read.start = now += 10'000 + up_to(delay);
    read.end = now += 1'000'000 + up_to(1e-4);
    now += up_to(delay);
    each.began = host_clock::time_point(std::chrono::nanoseconds(began));
    each.host = std::chrono::nanoseconds(now - began);
    each.device = stamps{distort(read.queued), distort(read.start), distort(read.end)};
  }
  return samples;
}

std::string audit(const std::vector<sample>& samples) { return duration_fault(samples, clock_tick(samples)); }

TEST(ClockAudit, NeverAccusesAnHonestClockHoweverBusyTheMachine) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const auto samples = timeline(seed, 1e-6 * std::pow(10, seed % 6), [&](std::uint64_t stamp) {
      return (stamp + stamp / 10'000 + seed * 77'777'777ULL) / 32 * 32;
    });
    ASSERT_EQ(audit(samples), "") << seed;
  }
}

TEST(ClockAudit, NamesEachKindOfFault) {
  const auto verdict = [](auto distort) { return audit(timeline(1, 2e-5, distort)); };
  EXPECT_THAT(verdict([](std::uint64_t) { return std::uint64_t{0}; }), HasSubstr("no timestamps"));
  EXPECT_THAT(verdict([](std::uint64_t) { return std::uint64_t{7}; }), HasSubstr("constant"));
  EXPECT_THAT(verdict([](std::uint64_t stamp) { return ~stamp; }), HasSubstr("out of order"));
  EXPECT_THAT(verdict([](std::uint64_t stamp) { return stamp / 500'000 * 500'000; }), HasSubstr("coarse"));
  EXPECT_THAT(verdict([](std::uint64_t stamp) { return stamp + stamp / 10; }), HasSubstr("run fast"));
  EXPECT_THAT(verdict([](std::uint64_t stamp) { return stamp - stamp / 20; }), HasSubstr("do not keep pace"));
}

TEST(ClockAudit, QueuedEventsMustFollowOneAnotherAndCoverTheWork) {
  const auto idle = timeline(1, 2e-5, std::identity());
  const auto holds = [&](auto change) {
    auto train = idle;
    for (auto& each : train) {
      each.host = idle.back().began + idle.back().host - idle.front().began;
      each.began = idle.front().began;
      change(each.device.value());
    }
    return queued_events_hold({idle, train}, seconds(1e-9), seconds(1e-4));
  };
  EXPECT_TRUE(holds([](stamps&) {}));
  EXPECT_FALSE(holds([&](stamps& read) { read.start = idle.front().device.value().start; }));
  EXPECT_FALSE(holds([](stamps& read) { read.end = read.start + 100'000; }));
  EXPECT_FALSE(holds([](stamps& read) { read.end = read.start; }));
}

measurement round_of(double event, double host) {
  measurement round{"kernel/k/tuned/8", 10, true, "", event, 7, host};
  round.bytes = 96;
  round.chosen = {{{"WIDTH", 4}}, {16, 8}};
  return round;
}

TEST(Results, RoundsMergeToTheirMedian) {
  const auto merged = merge_rounds({round_of(100, 150), round_of(300, 350), round_of(110, 160)});
  EXPECT_EQ(merged.real_time(), 110);
  EXPECT_EQ(merged.iterations, 30);
  EXPECT_TRUE(merged.unstable());
}

TEST(Results, ARoundIsTheLowerQuartileOfItsVisitsAndTheHostsMedian) {
  const auto round = merge_visits({visit_of(900), visit_of(200), visit_of(300), visit_of(700), visit_of(400)});
  EXPECT_THAT(round.rounds, testing::ElementsAre(300));
  EXPECT_EQ(round.host_time, 4000);
  EXPECT_EQ(round.visits, 5);
  EXPECT_EQ(round.iterations, 40);
}

TEST(Results, ANegligibleTimeIsNotUnstable) {
  auto row = merge_rounds({visit_of(40), visit_of(50), visit_of(250)});
  EXPECT_TRUE(row.negligible());
  EXPECT_FALSE(row.unstable());
  row.per = "access";
  EXPECT_TRUE(row.unstable());
}

TEST(Results, OneRoundWithABadClockPutsAllOnTheHosts) {
  auto bad = round_of(1, 155);
  bad.event_timed = false;
  bad.event_time.reset();
  bad.timer_reason = "constant";
  const auto merged = merge_rounds({round_of(100, 150), bad, round_of(110, 160)});
  EXPECT_THAT(merged.rounds, testing::ElementsAre(150, 155, 160));
  EXPECT_EQ(merged.event_time, std::nullopt);
  EXPECT_EQ(merged.timer_reason, "constant");
}

TEST(Results, ARowSurvivesJsonAndIsNeverInfinite) {
  const json written = merge_rounds({round_of(100, 150), round_of(110, 160)});
  EXPECT_EQ(json(written.get<measurement>()), written);
  EXPECT_EQ(written["variant"].dump(), R"({"WIDTH":4,"local":[16,8]})");
  EXPECT_THROW(json(round_of(0, 0)).dump(), std::logic_error);
}

TEST(Selection, ByTypeAddressOrName) {
  std::vector<device_info> devices{{0, 0, "Big CPU"}, {1, 0, "Card 10"}, {1, 1, "Card 10"}};
  devices[0].type = "cpu";
  devices[1].type = devices[2].type = "gpu";
  using testing::ElementsAre;
  EXPECT_THAT(select_devices(devices, "all"), ElementsAre(0, 1, 2));
  EXPECT_THAT(select_devices(devices, "best"), ElementsAre(1));
  EXPECT_THAT(select_devices(devices, "CARD"), ElementsAre(1, 2));
  EXPECT_THAT(select_devices(devices, "1:1"), ElementsAre(2));
  EXPECT_THAT(error_of<input_error>([&] { select_devices(devices, "2:0"); }), HasSubstr("1:1 Card 10"));
}

}  // namespace
}  // namespace clgauge
