// The search for the fastest variant, on made-up times.
#include "clgauge/tune/search.hpp"

#include <cmath>
#include <deque>
#include <random>
#include <set>

#include "support.hpp"

namespace clgauge {
namespace {

/// A bowl over a 5 x 5 x 4 grid, with its bottom at `bottom` and a ripple on it.
struct landscape {
  landscape(unsigned seed, std::vector<int> lowest) : bottom(std::move(lowest)) {
    std::mt19937 random(seed);
    for (int at = 0; at < 100; ++at) {
      const std::vector place{at % 5, at / 5 % 5, at / 25};
      places.push_back(place);
      times.push_back(std::uniform_real_distribution(1.0, 1.02)(random));
      for (std::size_t axis = 0; axis < 3; ++axis) times.back() *= 1 + 0.1 * std::abs(place[axis] - bottom[axis]);
    }
    problem.places = places;
    problem.starts = {0};
    problem.time_of = [this](std::size_t point) {
      ++trials;
      return std::isinf(times[point]) ? std::nullopt : std::optional(times[point]);
    };
  }

  std::vector<int> bottom;
  std::vector<std::vector<int>> places;
  std::vector<double> times;
  search_problem problem;
  int trials = 0;
};

TEST(Search, FindsTheBottomWithAboutAThirdOfThePoints) {
  for (int seed = 0; seed < 200; ++seed) {
    landscape space(seed, {seed % 5, seed / 5 % 5, seed / 25 % 4});
    space.problem.guided = seed >= 100;
    EXPECT_EQ(space.places[search(space.problem).value()], space.bottom);
    EXPECT_LE(space.trials, space.problem.guided ? 64 : 35 + 5 * 3);  // five finalists race three times
  }
}

TEST(Search, TellsOfEachPointAheadAndStillFindsTheBottom) {
  for (int seed = 0; seed < 200; ++seed) {
    landscape space(seed, {seed % 5, seed / 5 % 5, seed / 25 % 4});
    space.problem.guided = seed >= 100;
    space.problem.lookahead = 4;
    std::deque<std::size_t> expected;
    std::set<std::size_t> tried;
    std::size_t longest = 0;
    space.problem.expect = [&](std::size_t point, std::size_t) { expected.push_back(point); };
    space.problem.time_of = [&](std::size_t point) {
      longest = std::max(longest, expected.size());
      if (tried.insert(point).second) {
        EXPECT_EQ(expected.at(0), point);
        expected.pop_front();
      }
      return space.times[point];
    };
    EXPECT_LE(space.times[search(space.problem).value()], 1.13) << seed;  // the bottom, or one step from it
    EXPECT_TRUE(expected.empty() && longest > 2);
  }
}

TEST(Search, NoNeighbourOfItsChoiceIsFaster) {
  for (int seed = 0; seed < 100; ++seed) {
    landscape space(seed, {seed % 5, seed / 5 % 5, seed / 25 % 4});
    std::mt19937 random(seed);
    for (auto& time : space.times) time *= scattered(random, 1, 0.3)[0];
    space.problem.lookahead = seed % 8;
    const auto found = search(space.problem).value();
    for (std::size_t point = 0; point < space.places.size(); ++point) {
      int steps = 0;
      for (std::size_t axis = 0; axis < 3; ++axis)
        steps += std::abs(space.places[point][axis] - space.places[found][axis]);
      EXPECT_TRUE(steps != 1 || space.times[point] >= space.times[found]) << seed;
    }
  }
}

TEST(Search, OneLuckyTrialDoesNotWinTheFinal) {
  for (int seed = 0; seed < 50; ++seed) {
    landscape space(seed, {1, 0, 0});
    space.problem.time_of = [&, first = true](std::size_t point) mutable {
      return space.times[point] * (point == 0 && std::exchange(first, false) ? 0.8 : 1);
    };
    EXPECT_EQ(search(space.problem), 1);
  }
}

TEST(Search, EndsWithTheBestSoFarWhenItsTimeIsUp) {
  for (int allowed = 1; allowed < 35; ++allowed) {
    landscape space(allowed, {3, 1, 2});
    std::set<std::size_t> tried;
    space.problem.time_of = [&](std::size_t point) { return space.times[*tried.insert(point).first]; };
    space.problem.out_of_time = [&] { return std::ssize(tried) >= allowed; };
    const auto found = search(space.problem);
    EXPECT_EQ(tried.size(), allowed);
    EXPECT_EQ(found, std::ranges::min(tried, {}, [&](std::size_t point) { return space.times[point]; }));
  }
}

TEST(Search, GetsPastPointsThatCannotRun) {
  for (const bool guided : {false, true}) {
    landscape space(1, {0, 0, 0});
    space.problem.guided = guided;
    std::ranges::fill(space.times, HUGE_VAL);
    EXPECT_EQ(search(space.problem), std::nullopt);
    space.times[77] = 1;
    EXPECT_EQ(search(space.problem), 77);
  }
}

TEST(Search, OneNeighbourARunStillFindsTheBottom) {
  landscape space(3, {3, 1, 2});
  space.problem.guided = true;
  for (std::size_t run = 0; run < 6; ++run) {
    space.problem.challenger = run;
    space.problem.starts = {search(space.problem).value()};
  }
  EXPECT_EQ(space.places[space.problem.starts[0]], space.bottom);
  space.trials = 0;
  search(space.problem);
  EXPECT_EQ(space.trials, 2);
}

TEST(Search, ARaceIsWonByAClearGainAndNotByNoiseOrDrift) {
  const auto wins_in_a_hundred = [](double gain, double drift) {
    std::mt19937 random(9);
    int wins = 0;
    for (int race = 0; race < 100; ++race) {
      double level = 1;
      search_problem problem{.noise = 0.05};
      problem.time_of = [&](std::size_t point) {
        return (level *= drift) * (point == 1 ? 1 - gain : 1) * scattered(random, 1, 0.04)[0];
      };
      wins += wins_race(problem, 1, 0, 3) ? 1 : 0;
    }
    return wins;
  };
  EXPECT_LE(wins_in_a_hundred(0, 1), 2);
  EXPECT_EQ(wins_in_a_hundred(0, 0.7), 0);
  EXPECT_GE(wins_in_a_hundred(0.2, 1), 95);
}

TEST(Search, OneDisturbedTrialDoesNotCostARememberedVariantItsPlace) {
  const std::vector<std::vector<int>> places{{0}, {1}};
  search_problem problem{places};
  problem.noise = 0.05;
  std::vector<double> times{1, 1};
  int trials = 0;
  problem.time_of = [&](std::size_t point) { return ++trials, times[point]; };
  EXPECT_FALSE(displaces(problem, {1, 1}, {0, 10}, true));

  times[0] = 10;
  trials = 0;
  EXPECT_TRUE(displaces(problem, {1, 1}, {0, 10}, false));
  EXPECT_EQ(trials, 0);
  EXPECT_TRUE(displaces(problem, {1, 1}, {0, 10}, true));
  EXPECT_EQ(trials, 1);
}

TEST(Search, AFewPointsCoverEveryValue) {
  const landscape space(1, {0, 0, 0});
  EXPECT_EQ(covering_points(space.places).size(), 5);
}

}  // namespace
}  // namespace clgauge
