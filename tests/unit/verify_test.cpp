// The checks themselves, on host memory.
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "clgauge/base/error.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/verify/fill.hpp"
#include "clgauge/verify/spot_check.hpp"
#include "clgauge/verify/total.hpp"
#include "clgauge/verify/verified_outputs.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

std::span<float> floats(host_region& memory) {
  return {reinterpret_cast<float*>(memory.data()), memory.size() / sizeof(float)};
}

/// Random inputs a and b, and an output c of their products.
struct products {
  explicit products(std::size_t n) : a(4 * n), b(4 * n), c(4 * n) {
    fill_array(expression("random(-1, 3)"), {numbers, {}, 0}, scalar_type::f32, a.bytes());
    fill_array(expression("random(-1, 3)"), {numbers, {}, 1}, scalar_type::f32, b.bytes());
    std::ranges::transform(floats(a), floats(b), floats(c).begin(), std::multiplies());
  }

  std::string verdict(std::optional<tolerance> allowed = {}) {
    reference.allowed = allowed;
    return error_of<wrong_result>([&] { compare_elements({"c", {}, c}, reference); });
  }

  host_region a, b, c;
  number_table numbers;
  expression product{"a * b"};
  scope names{numbers, {{"a", {scalar_type::f32, a.bytes()}}, {"b", {scalar_type::f32, b.bytes()}}}, std::nullopt};
  element_reference reference{product, names, precision::of(scalar_type::f32), {}, {}};
};

TEST(Compare, ARightOutputPassesAndTwoLastPlacesDoNot) {
  products data(300'007);
  EXPECT_EQ(data.verdict(), "no error");
  for (const std::size_t at : {300'006, 70'000})
    floats(data.c)[at] = std::nextafter(std::nextafter(floats(data.c)[at], 99.0F), 99.0F);
  EXPECT_THAT(data.verdict(), AllOf(HasSubstr("2 of 300007 elements of c are wrong, from index 70000 to 300006"),
                                    HasSubstr("expected"), HasSubstr("inputs there: a = ")));
}

TEST(Compare, AnInputOfAnotherLengthIsNotShownBesideAWrongElement) {
  products data(1000);
  data.names.arrays["table"] = {scalar_type::f32, data.a.bytes().first(40)};
  floats(data.c)[3] += 1;
  EXPECT_THAT(data.verdict(), AllOf(HasSubstr("inputs there: a = "), testing::Not(HasSubstr("table"))));
}

TEST(Compare, NanAndInfinityFailUnderAnyTolerance) {
  products data(1000);
  for (const float bad : {NAN, INFINITY, -INFINITY}) {
    floats(data.c)[999] = bad;
    EXPECT_THAT(data.verdict(), HasSubstr("c[999]"));
    EXPECT_THAT(data.verdict(tolerance{HUGE_VAL}), HasSubstr("c[999]"));
  }
}

TEST(Compare, AReferenceThatIsNotFiniteIsTheFilesFault) {
  products data(1000);
  data.product = expression("a[i + 1] * b");
  EXPECT_THAT(error_of<input_error>([&] { data.verdict(); }), HasSubstr("the reference is nan at i = 999"));
}

TEST(Compare, MeansCatchABiasThatEachElementGetsAwayWith) {
  products data(10'000);
  const tolerance limits{HUGE_VAL, 0, 2e-4, 5e-8};
  EXPECT_EQ(data.verdict(limits), "no error");
  for (auto& value : floats(data.c)) value = std::nextafter(value, 2 * value);
  EXPECT_THAT(data.verdict(limits), HasSubstr("mean signed relative error"));
}

TEST(Total, ARightSumOf16MPassesAndOneThatLostAGroupFails) {
  constexpr std::size_t n = 1 << 24;
  constexpr std::size_t group = 256;
  products data(n);
  host_region sums(n / group * sizeof(float));
  for (std::size_t at = 0; at < n / group; ++at)
    floats(sums)[at] = std::accumulate(&floats(data.c)[at * group], &floats(data.c)[at * group] + group, 0.0F);
  const auto expected = sum_terms(data.reference, n);
  const auto verdict = [&](const host_region& output) {
    return error_of<wrong_result>([&] {
      compare_total({"sums", {}, output}, data.reference, expected, usual_depth(n, n, group, output.size() / 4));
    });
  };
  EXPECT_EQ(verdict(sums), "no error");

  host_region whole(sizeof(float));
  floats(whole)[0] = std::accumulate(floats(sums).begin(), floats(sums).end(), 0.0F);
  EXPECT_EQ(verdict(whole), "no error");
  floats(whole)[0] *= 2;
  EXPECT_THAT(verdict(whole), HasSubstr("the sum over 1 element of sums is "));
  floats(sums)[1234] = 0;
  EXPECT_THAT(verdict(sums), HasSubstr(" elements of sums is "));
  floats(sums)[1234] = NAN;
  EXPECT_THAT(verdict(sums), HasSubstr("sums[1234] is nan"));
  EXPECT_THAT(error_of<input_error>([&] { compare_total({"sum", {}, whole}, data.reference, expected, n); }),
              HasSubstr("would let wrong results pass"));
}

TEST(Region, PoisonIsNanAndDiffersInEveryByteFromTheLast) {
  host_region memory(24);
  memory.poison();
  for (int turn = 0; turn < 600; ++turn) {
    const std::vector before(memory.bytes().begin(), memory.bytes().end());
    memory.poison();
    for (const auto type : {scalar_type::f16, scalar_type::f32, scalar_type::f64})
      ASSERT_TRUE(std::isnan(load({type, memory.bytes()}, 0)) && std::isnan(load({type, memory.bytes()}, 1)));
    ASSERT_TRUE(region::looks_poisoned(memory.bytes()));
    ASSERT_TRUE(std::ranges::equal(before, memory.bytes(), std::not_equal_to()));
  }
}

TEST(Region, TheGuardZoneBeginsAtTheFirstBytePastTheEnd) {
  host_region memory(1001);
  memory.poison();
  memory.data()[1000] = {};
  memory.check_guard("x");
  memory.data()[1001] = ~memory.data()[1001];
  EXPECT_THAT(error_of<wrong_result>([&] { memory.check_guard("x"); }), HasSubstr("after x is damaged, from 0 bytes"));
}

TEST(Digest, SeesOrderButNotHowTheBytesWereCut) {
  products data(1 << 18);
  const auto half = data.a.size() / 2;
  digest pieces, swapped;
  for (const auto offset : {half, 0UZ}) {
    pieces.add(offset, data.a.bytes().subspan(offset, half));
    swapped.add(half - offset, data.a.bytes().subspan(offset, half));
  }
  EXPECT_EQ(pieces, data.a.contents_digest());
  EXPECT_NE(swapped, data.a.contents_digest());
}

TEST(VerifiedOutputs, VouchesOnlyForTheSameBitsAndTheSameQuestion) {
  products data(100);
  verified_outputs first, second;
  int comparisons = 0;
  const auto compare = [&] { return check_report{static_cast<std::size_t>(++comparisons)}; };
  first.check("q", data.c, compare);
  second.adopt(first.take_new());
  EXPECT_EQ(second.check("q", data.c, compare).elements, 1);
  EXPECT_EQ(second.check("other", data.c, compare).elements, 2);
  data.c.data()[7] ^= std::byte{1};
  EXPECT_THROW(second.check("q", data.c, []() -> check_report { throw wrong_result("no"); }), wrong_result);
  EXPECT_EQ(second.check("q", data.c, compare).elements, 3);
}

TEST(SpotCheck, NoticesAUnitThatDidNotRun) {
  products data(100);
  const std::vector right(data.c.bytes().begin(), data.c.bytes().end());
  spot_check watching("c", record::of({}), data.c);
  watching.spoil();
  EXPECT_THROW(watching.confirm(), wrong_result);
  data.c.write(0, right);
  EXPECT_NO_THROW(watching.confirm());

  spot_check in_place("c", record::of({}), data.c, data.a.bytes());
  data.c.write(0, data.a.bytes());
  EXPECT_THROW(in_place.confirm(), wrong_result);
}

TEST(Region, ACopyPastTheCachesIsExactAtAnyLengthAndAlignment) {
  std::minstd_rand chance(1);
  std::vector<std::byte> from(5 << 20);
  std::ranges::generate(from, [&] { return static_cast<std::byte>(chance()); });
  for (const std::size_t size : {1UL, 15UL, 16UL, 4100UL, from.size() - 7}) {
    for (const std::size_t offset : {0, 4, 16}) {
      host_region to(offset + size);
      to.poison();
      copy_past_caches(std::span(from).last(size), to.data() + offset);
      EXPECT_EQ(std::memcmp(to.data() + offset, std::span(from).last(size).data(), size), 0);
      EXPECT_NO_THROW(to.check_guard("to"));
    }
  }
}

TEST(Files, CreatingNeverReplacesAndLeavesNoDraft) {
  const temporary_directory directory;
  const auto path = directory.path() / "run.json";
  EXPECT_EQ(create_file(path, "first"), path);
  EXPECT_EQ(create_file(path, "second").filename(), "run-2.json");
  EXPECT_EQ(read_file(path, 100), "first");
  replace_file(path, "third");
  EXPECT_EQ(read_file(path, 100), "third");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory.path()), {}), 2);
  EXPECT_THAT(error_of<input_error>([] { replace_file("/dev/full", "x"); }), HasSubstr("No space left"));
}

}  // namespace
}  // namespace clgauge
