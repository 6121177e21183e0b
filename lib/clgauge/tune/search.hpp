// Finds a fast point in a tuning space while trying few of them. It knows only coordinates and times.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace clgauge {

struct search_problem {
  std::span<const std::vector<int>> places;
  /// Tried first, in this order.
  std::vector<std::size_t> starts;
  /// The first start is known to be near the best, so that climbing from there is enough.
  bool guided = false;
  /// If set, a climb begins with only this one of the first start's neighbours, counted round and round.
  std::optional<std::size_t> challenger;
  /// A climb moves on only for a gain of more than this share, plus this many seconds.
  double noise = 0;
  double jitter = 0;
  /// The time in seconds of a point, or nothing if it cannot run. A point that may win or lose by luck is asked about
  /// again.
  std::function<std::optional<double>(std::size_t point)> time_of;
  /// Told of each new point before `time_of` is, in the same order, and of about how many will follow it.
  std::function<void(std::size_t point, std::size_t to_come)> expect = [](std::size_t, std::size_t) {};
  /// How many points are chosen before the times of those before them are known.
  std::size_t lookahead = 0;
  /// In a large space, the search goes on until it is `out_of_time`.
  bool open_ended = false;
  /// Points that are not worth their cost.
  std::function<bool(std::size_t point)> skip = [](std::size_t) { return false; };
  /// Asked before each new point, once one has worked or many have failed. If it says yes, the search ends with the
  /// best so far.
  std::function<bool()> out_of_time = [] { return false; };

  [[nodiscard]] bool clearly_faster(double time, double than) const { return time < (1 - noise) * than - jitter; }
};

/// The point to use, unless none can run.
std::optional<std::size_t> search(const search_problem& problem);

/// Times two points in alternation, so that a change of the machine cannot pass for a gain. True if `challenger` is
/// clearly faster in at least `wins` of three pairs, or if only it can run.
bool wins_race(const search_problem& problem, std::size_t challenger, std::size_t incumbent, int wins);

/// A gain of this factor needs no race.
inline constexpr double beyond_doubt = 3;

struct timed_point {
  std::size_t point;
  double time;
};

/// Whether the challenger takes the holder's place. One that is `remembered` from the last run is harder to displace.
bool displaces(const search_problem& problem, timed_point challenger, timed_point holder, bool remembered);

/// A few points among which every value of every coordinate occurs. The first point is one of them.
std::vector<std::size_t> covering_points(const std::vector<std::vector<int>>& places);

}  // namespace clgauge
