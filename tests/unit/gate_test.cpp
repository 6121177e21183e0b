// Verdicts and change points, on seeded synthetic series.
#include <cmath>
#include <random>

#include "clgauge/analysis/change_points.hpp"
#include "clgauge/analysis/verdict.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

/// Times around 1, with 3% noise, that move by `factor` from `step` on.
std::vector<double> series(std::mt19937& random, std::size_t count, std::size_t step, double factor) {
  std::vector<double> times(count);
  for (std::size_t at = 0; at < count; ++at)
    times[at] = std::lognormal_distribution(0.0, 0.03)(random) * (at >= step ? factor : 1);
  return times;
}

TEST(Verdict, MatchesSciPy) {
  // scipy.stats.t.isf(tail, freedom)
  EXPECT_NEAR(t_quantile(7, 0.000625), 5.2021888396, 1e-7);
  EXPECT_NEAR(t_quantile(13, 1e-4), 5.1105788976, 1e-7);
  // numpy.exp(scipy.stats.ttest_1samp(ratios, 0).confidence_interval(0.99))
  const auto found = judge(from_pairs(std::vector{0.10, 0.08, 0.13, 0.09, 0.11, 0.07}), 0.05, 0.005);
  EXPECT_NEAR(found.range.low, 1.0630121275, 1e-8);
  EXPECT_NEAR(found.range.high, 1.1413671808, 1e-8);
}

TEST(Verdict, NeedsBothASizeAndACertainty) {
  const auto verdict_on = [](double log_ratio, double error) { return judge({log_ratio, error, 1000}, 0.05, 0.025); };
  EXPECT_EQ(verdict_on(0.1, 0.01).kind, verdict::slower);
  EXPECT_EQ(verdict_on(-0.1, 0.01).kind, verdict::faster);
  EXPECT_EQ(verdict_on(0.03, 0.001).kind, verdict::same);
  EXPECT_EQ(verdict_on(0.1, 0.06).kind, verdict::inconclusive);
  EXPECT_EQ(verdict_on(0.04, 0.01).kind, verdict::inconclusive);
  EXPECT_TRUE(verdict_on(0.1, 0.01).settled);
  EXPECT_FALSE(verdict_on(0.06, 0.01).settled);
  EXPECT_NEAR(verdict_on(0, 0.1).data_needed, 16, 0.5);
  EXPECT_EQ(judge(from_pairs(std::vector{3.0}), 0.05, 0.025).kind, verdict::inconclusive);
}

TEST(Verdict, LookingAfterEveryPairAddsNoFalseAlarms) {
  std::mt19937 random(7);
  int alarms = 0;
  for (int gate = 0; gate < 600; ++gate) {
    std::vector<double> ratios;
    bool alarm = false;
    while (ratios.size() < 20) {
      ratios.push_back(std::normal_distribution(0.0, 0.5)(random));
      const double share = share_of_look(ratios.size(), ratios.size() == 20);
      alarm = alarm || (share > 0 && judge(from_pairs(ratios), 1e-9, 0.05 * share).kind == verdict::slower);
    }
    alarms += alarm ? 1 : 0;
  }
  EXPECT_THAT(alarms, AllOf(testing::Gt(5), testing::Le(36)));
}

TEST(Verdict, ABaselineOfSeveralRunsTeachesTheDrift) {
  const auto run_at = [](double time) { return std::vector{time, time * 1.001, time * 0.999}; };
  const auto verdict_on = [&](const runs_of_rounds& base) {
    return judge(from_runs(base, {run_at(1.3)}, 0.01), 0.05, 0.001).kind;
  };
  EXPECT_EQ(verdict_on({run_at(1), run_at(1.01), run_at(0.99), run_at(1)}), verdict::slower);
  EXPECT_EQ(verdict_on({run_at(1), run_at(1.25), run_at(0.8), run_at(1)}), verdict::inconclusive);
}

TEST(Verdict, AShiftOfAllRowsIsNotTakenForDrift) {
  std::mt19937 random(8);
  std::vector<double> moves(400);
  std::ranges::generate(moves, [&] { return std::normal_distribution(0.7, 0.02 * std::sqrt(2))(random); });
  EXPECT_NEAR(drift_across_rows(moves), 0.02, 0.003);
}

TEST(ChangePoints, FindAStepOfTenPercentWithinTwoRuns) {
  std::mt19937 random(9);
  int found = 0;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const std::size_t step = 10 + random() % 41;
    const auto changes = find_change_points(series(random, 60, step, 1.1), 0.05);
    found += changes.size() == 1 && changes[0].index + 2 >= step && changes[0].index <= step + 2 ? 1 : 0;
  }
  RecordProperty("found", found);
  EXPECT_GE(found, 970);
}

TEST(ChangePoints, FlagUnderOnePercentOfFlatSeries) {
  std::mt19937 random(10);
  for (const std::size_t count : {8, 20, 60, 300}) {
    int flagged = 0;
    for (int attempt = 0; attempt < 1000; ++attempt)
      flagged += find_change_points(series(random, count, 0, 1), 0.05).empty() ? 0 : 1;
    RecordProperty("flagged_of_" + std::to_string(count), flagged);
    EXPECT_LT(flagged, 10) << count;
  }
}

TEST(ChangePoints, SeeARegressionAndItsFixButNotOneWildRun) {
  std::mt19937 random(11);
  auto times = series(random, 60, 20, 1.5);
  for (std::size_t at = 40; at < times.size(); ++at) times[at] /= 1.5;
  times[8] *= 3;
  const auto changes = find_change_points(times, 0.05);
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].index, 20);
  EXPECT_EQ(changes[1].index, 40);
  EXPECT_NEAR(changes[0].after / changes[0].before, 1.5, 0.05);
  EXPECT_TRUE(find_change_points(std::vector(50, 7.0), 0.05).empty());
}

}  // namespace
}  // namespace clgauge
