// Verdicts and change points, on seeded synthetic series.
#include <array>
#include <cmath>
#include <random>
#include <set>

#include "clgauge/analysis/change_points.hpp"
#include "clgauge/analysis/pairs.hpp"
#include "clgauge/analysis/stored_runs.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/results/gate_rules.hpp"
#include "clgauge/results/paired_row.hpp"
#include "output/verdict_report.hpp"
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

estimate alone(std::vector<double> log_ratios) {
  return from_pairs(std::vector<paired_ratios>{{std::move(log_ratios)}})[0];
}

TEST(Verdict, MatchesSciPy) {
  // scipy.stats.t.isf(tail, freedom)
  EXPECT_NEAR(t_quantile(7, 0.000625), 5.2021888396, 1e-7);
  EXPECT_NEAR(t_quantile(13, 1e-4), 5.1105788976, 1e-7);
  // numpy.exp(scipy.stats.ttest_1samp(ratios, 0).confidence_interval(0.99))
  const auto found = judge(alone({0.10, 0.08, 0.13, 0.09, 0.11, 0.07}), 0.05, 0.005);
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
  EXPECT_EQ(judge(alone({3.0}), 0.05, 0.025).kind, verdict::inconclusive);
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
      alarm = alarm || (share > 0 && judge(alone(ratios), 1e-9, 0.05 * share).kind == verdict::slower);
    }
    alarms += alarm ? 1 : 0;
  }
  EXPECT_THAT(alarms, AllOf(testing::Gt(5), testing::Le(36)));
}

TEST(Pairs, RowsThatScatterUnalikeRaiseFewFalseAlarms) {
  std::mt19937 random(12);
  for (const std::size_t pairs : {3, 5, 12}) {
    int alarms = 0;
    for (int gate = 0; gate < 100; ++gate) {
      std::vector<paired_ratios> rows(40);
      for (auto& row : rows) {
        const double deviation = std::lognormal_distribution(-2.5, 0.5)(random);
        row.log_ratios.resize(pairs);
        std::ranges::generate(row.log_ratios, [&] { return std::normal_distribution(0.0, deviation)(random); });
      }
      alarms += std::ranges::any_of(
                    from_pairs(rows),
                    [](const estimate& found) { return judge(found, 0.05, 0.005 / 40).kind == verdict::slower; })
                    ? 1
                    : 0;
    }
    EXPECT_LE(alarms, 2) << pairs;
  }
}

TEST(Pairs, OneDisturbedPairHidesNoChange) {
  EXPECT_EQ(judge(alone({0.2, 0.21, 0.19, 0.2, -1.5, 0.22, 0.18, 0.2}), 0.05, 0.001).kind, verdict::slower);
}

/// Three pairs of 200 rows, each too noisy to be `slower` alone. A pair's rows have little noise in common.
comparison noisy_rows(std::mt19937& random, double factor, const std::string& throttled = "") {
  std::vector<paired_row> rows(200);
  for (std::size_t pair = 0; pair < fewest_pairs; ++pair) {
    const double level = factor * std::lognormal_distribution(0.0, 0.003)(random);
    for (auto& row : rows) {
      measurement base{.name = "kernel/k/plain/1"};
      base.host_time = 1e6;
      auto changed = base;
      changed.host_time *= level * std::lognormal_distribution(0.0, 0.08)(random);
      changed.throttled = throttled;
      row.add(base, changed);
    }
  }
  comparison device;
  for (const auto& row : rows) {
    const estimate found{moments_of(row.ratios().log_ratios).mean, 0.04, 6};
    device.rows.push_back(row.verdict_of(judge(found, 0.05, 1e-5), 0.05));
  }
  return device;
}

TEST(RowsTogether, FailAGateInEveryReportThoughNoRowDoes) {
  std::mt19937 random(18);
  const auto device = noisy_rows(random, 1.25);
  ASSERT_TRUE(std::ranges::none_of(device.rows, &row_verdict::fails));
  const temporary_directory directory;
  cli::gate_options given;
  for (const auto* name : {"v.txt", "v.md", "v.json", "v.xml"}) given.out.push_back(directory.write(name, ""));
  testing::internal::CaptureStdout();
  const auto code = cli::report_verdicts({&device, 1}, "", given);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), testing::StartsWith("Failed: "));
  EXPECT_EQ(code, cli::exit_code::bad_result);
  for (const auto& path : given.out)
    EXPECT_THAT(read_file(path, mebi), HasSubstr("200 rows together are slower, +2")) << path;
  EXPECT_THAT(read_file(given.out.back(), mebi), HasSubstr("<failure"));
}

TEST(RowsTogether, MayBeFasterOrWithinTheirThresholdsOrThrottled) {
  std::mt19937 random(18);
  const auto outcome = [](const comparison& device) { return summary_of({&device, 1}, {}).outcome; };
  EXPECT_EQ(outcome(noisy_rows(random, 0.8)), gate_outcome::passed);
  EXPECT_EQ(outcome(noisy_rows(random, 1.03)), gate_outcome::passed);
  EXPECT_EQ(outcome(noisy_rows(random, 1.25, "power")), gate_outcome::undecided);
  auto allowed = noisy_rows(random, 1.25);
  for (auto& row : allowed.rows) row.threshold = 0.5;
  EXPECT_EQ(outcome(allowed), gate_outcome::passed);
}

TEST(RowsTogether, RaiseFewFalseAlarmsWhenWholeProcessesDiffer) {
  std::mt19937 random(18);
  int alarms = 0;
  for (int gate = 0; gate < 5000; ++gate) {
    std::vector<std::vector<double>> rows(10);
    for (std::size_t pair = 0; pair < fewest_pairs; ++pair) {
      const double level = std::normal_distribution(0.0, 0.3)(random);
      for (auto& row : rows) row.push_back(std::normal_distribution(level, 0.02)(random));
    }
    alarms += judge(rows_together(rows), 0.05, false_alarms_together).kind == verdict::slower ? 1 : 0;
  }
  EXPECT_LE(alarms, 20);
}

TEST(Pairs, ARowThatLooksChangedComesFirstAndThenTheCheapOnes) {
  const std::vector<open_row> rows{{{0, 0.05}, 0.05, 4, 1}, {{0, 0.05}, 0.05, 4, 0.01}, {{0.3, 0.05}, 0.05, 4, 1}};
  EXPECT_THAT(worth_another_pair(rows, 1.005), testing::ElementsAre(2, 1));
}

std::vector<double> run_at(double time, double scatter = 0.003) {
  return {time, time * (1 + scatter), time / (1 + scatter)};
}

verdict verdict_on(const std::vector<stored_row>& rows, std::size_t at = 0) {
  return judge(from_runs(rows)[at], 0.05, 1e-4).kind;
}

TEST(StoredRuns, ABaselineOfSeveralRunsTeachesTheDrift) {
  EXPECT_EQ(verdict_on({{{run_at(1), run_at(1.01), run_at(0.99), run_at(1)}, {run_at(1.3)}}}), verdict::slower);
  EXPECT_EQ(verdict_on({{{run_at(1), run_at(1.25), run_at(0.8), run_at(1)}, {run_at(1.3)}}}), verdict::inconclusive);
}

TEST(StoredRuns, NoChangeOfOtherRowsMovesARowsError) {
  std::mt19937 random(8);
  std::vector<stored_row> rows(50);
  for (auto& row : rows) row = {{series(random, 3, 0, 1)}, {series(random, 3, 0, 1)}};
  const auto before = from_runs(rows);
  for (auto& row : rows) {
    const double factor = random() % 2 == 0 ? 1 : std::lognormal_distribution(2.0, 2.0)(random);
    for (auto& time : row.changed[0]) time *= factor;
  }
  const auto after = from_runs(rows);
  for (std::size_t at = 0; at < rows.size(); ++at)
    EXPECT_NEAR(after[at].standard_error, before[at].standard_error, 1e-9);
}

TEST(StoredRuns, ASteadyRowIsNotJudgedByNoisyOnes) {
  std::vector<stored_row> rows(50, {{run_at(1, 0.5)}, {run_at(1.1, 0.5)}});
  rows[25] = {{run_at(1)}, {run_at(1.1)}};
  EXPECT_EQ(verdict_on(rows, 25), verdict::slower);
  EXPECT_EQ(verdict_on(rows, 24), verdict::inconclusive);
}

TEST(StoredRuns, TheHostsMemoryMayChangeItsLevelBetweenTwoSteadyRuns) {
  EXPECT_EQ(verdict_on({{{run_at(1)}, {run_at(1.7)}, exposure::memory}}), verdict::inconclusive);
  EXPECT_EQ(verdict_on({{{run_at(1)}, {run_at(2)}, exposure::memory}}), verdict::slower);
  EXPECT_EQ(verdict_on({{std::vector(5, run_at(1)), {run_at(1.3)}, exposure::caches}}), verdict::slower);
  EXPECT_EQ(verdict_on({{std::vector(5, run_at(1)), {run_at(1.4)}, exposure::memory}}), verdict::inconclusive);
  EXPECT_EQ(verdict_on({{std::vector(5, run_at(1)), {run_at(1.6)}, exposure::memory}}), verdict::slower);
}

TEST(StoredRuns, ASwingThatOtherRowsShowWithinARunIsNoRegression) {
  const auto beside_swings = [](double ratio, exposure own, exposure others) {
    std::vector<stored_row> rows(20, {{{1, 1.5, 1}}, {{1.5, 1, 1}}, others, "other"});
    rows[0] = {{run_at(1)}, {run_at(ratio)}, own};
    return verdict_on(rows);
  };
  EXPECT_EQ(beside_swings(1.45, exposure::cores, exposure::cores), verdict::inconclusive);
  EXPECT_EQ(beside_swings(1.6, exposure::cores, exposure::cores), verdict::slower);
  EXPECT_EQ(beside_swings(1.2, exposure::cores, exposure::memory), verdict::slower);
  EXPECT_EQ(beside_swings(1.1, exposure::device, exposure::device), verdict::slower);
}

TEST(GateRules, EachRowOfTheNewSideIsMatchedOnceWhateverTheRenames) {
  std::mt19937 random(13);
  const auto word = [&] { return std::string(1, static_cast<char>('a' + random() % 5)); };
  for (int attempt = 0; attempt < 300; ++attempt) {
    std::array<std::set<std::string>, 2> sides;
    for (int row = 0; row < 8; ++row) sides.at(row % 2).insert("kernel/" + word() + "/plain/1");
    gate_rules rules;
    for (int rule = 0; rule < 3; ++rule) rules.renames.push_back({word(), word(), true});
    std::multiset<std::string> matched;
    for (const auto& each :
         rules.match({sides[0].begin(), sides[0].end()}, {sides[1].begin(), sides[1].end()}, row_filter(""))) {
      if (each.changed) matched.insert(*each.changed);
      EXPECT_TRUE(!each.base || sides[0].contains(*each.base));
    }
    EXPECT_THAT(matched, testing::ElementsAreArray(sides[1]));
  }
}

TEST(ChangePoints, FindEachStepOfALongSeries) {
  std::mt19937 random(14);
  auto times = series(random, 50'000, 30'000, 1.2);
  for (std::size_t at = 10'000; at < 10'010; ++at) times[at] *= 2;
  std::vector<std::size_t> found;
  for (const auto& change : find_change_points(times, 0.05)) found.push_back(change.index);
  EXPECT_THAT(found, testing::ElementsAre(10'000, 10'010, 30'000));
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
