// The expression language, its error bounds, and the types that it converts to.
#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <random>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/formula.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

double value_of(const std::string& text) { return evaluate(expression(text), {{"n", 10}}); }

std::string problem_with(const std::string& text) {
  return error_of<input_error>([&] { value_of(text); });
}

template <typename T>
array_view view_of(const std::vector<T>& values, scalar_type type) {
  return {type, std::as_bytes(std::span(values))};
}

TEST(Expression, FollowsThePrecedenceOfC) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{{"1 + 2 * 3", 7},
                                                                               {"10 - 4 - 3", 3},
                                                                               {"10 - (4 - 3)", 9},
                                                                               {"-2 * -n", 20},
                                                                               {"7 / 2", 3.5},
                                                                               {"-7 % 4", -3},
                                                                               {"7.5 % 2", 1.5},
                                                                               {"1 << 2 + 1", 8},
                                                                               {"6 & 3 | 8", 10},
                                                                               {"1 < 2 == 1", 1},
                                                                               {"0 || 2 && 3", 1},
                                                                               {"!n", 0},
                                                                               {"0 ? 1 : 0 ? 2 : 3", 3},
                                                                               {"0xFF >> 4", 15},
                                                                               {"2.5f + .5 + 1e1", 13},
                                                                               {"round_up(n, 4)", 12},
                                                                               {"xor(5, 3)", 6},
                                                                               {"sum(k, 1, n + 1, k)", 55},
                                                                               {"sum(k, 0, 3, sum(j, 0, k, 1))", 3},
                                                                               {"iterate(x, 1, n, 2 * x)", 1024}}) {
    EXPECT_EQ(value_of(text), value) << text;
  }
}

TEST(Expression, NamesWhatIsWrong) {
  EXPECT_THAT(problem_with("1 +"), HasSubstr("at the end"));
  EXPECT_THAT(problem_with("2 n"), HasSubstr("expected an operator before \"n\""));
  EXPECT_THAT(problem_with("n ^ 2"), HasSubstr("pow(a, b)"));
  EXPECT_THAT(problem_with("sqtr(2)"), HasSubstr("did you mean 'sqrt'"));
  EXPECT_THAT(problem_with("pow(2)"), HasSubstr("takes 2 arguments"));
  EXPECT_THAT(problem_with("m"), HasSubstr("unknown name 'm'"));
  EXPECT_THAT(problem_with("1 / 0"), HasSubstr("is inf"));
  EXPECT_THAT(problem_with("random(0, 1)"), HasSubstr("belongs in a fill"));
}

TEST(Expression, RefusesInputPastItsLimits) {
  EXPECT_THAT(problem_with(std::string(200, '(') + "1" + std::string(200, ')')), HasSubstr("nests deeper"));
  EXPECT_THAT(problem_with(std::string(3000, '-') + "1"), HasSubstr("nests deeper"));
  EXPECT_THAT(problem_with(std::string(5000, '1')), HasSubstr("longer than the limit"));
  EXPECT_THAT(problem_with("sum(k, 0, 1e18, k)"), HasSubstr("limit"));
}

TEST(Expression, RandomTextGivesAValueOrAnInputError) {
  const std::vector<std::string> words{"n", "1", "0", "2.5", "1e308", "+",    "-",      "*", "/", "%", "(", ")",
                                       ",", "?", ":", "<<",  "&",     "min(", "floor(", "[", "]", "!", " ", "\xFF"};
  std::mt19937 random(1);
  int values = 0;
  for (int attempt = 0; attempt < 20'000; ++attempt) {
    std::string text;
    for (auto length = random() % 8 + 1; length > 0; --length) text += words[random() % words.size()];
    values += problem_with(text) == "no error" ? 1 : 0;
  }
  EXPECT_GT(values, 500);
}

TEST(Formula, AnIndexOutsideItsArrayIsNanUnlessItIsGuarded) {
  const std::vector<float> x{1, 2, 3};
  const number_table none;
  const scope names{none, {{"x", view_of(x, scalar_type::f32)}}, std::nullopt};
  const auto first = [&](const char* text) {
    const expression source(text);
    return formula(source, names).evaluate(0, 3).values[0];
  };
  EXPECT_EQ(first("x[i + 2] + x"), 4);
  EXPECT_EQ(first("i > 0 ? x[i - 1] : 7"), 7);
  EXPECT_EQ(first("i > 0 && x[i - 1] > 0"), 0);
  for (const auto* text : {"x[i - 1]", "max(x[i - 1], 0)", "x[i - 1] > 0", "x[3] ? 1 : 2"})
    EXPECT_TRUE(std::isnan(first(text))) << text;
}

/// A random expression of a, b and c, with its values in float arithmetic.
struct random_term {
  std::string text;
  std::vector<float> values;
};

random_term make_term(std::mt19937& random, const std::vector<std::vector<float>>& inputs, int depth) {
  if (depth == 0) {
    const auto which = random() % inputs.size();
    return {std::string(1, "abc"[which]), inputs[which]};
  }
  auto x = make_term(random, inputs, depth - 1);
  const auto y = make_term(random, inputs, static_cast<int>(random() % depth));
  const auto z = make_term(random, inputs, 0);
  const auto form = random() % 6;
  const std::array<const char*, 6> texts{"({0} * {1})",       "({0} - {1})", "({0} + {1} + {2})",
                                         "({0} * {1} + {2})", "sin({0})",    "({0} / (2 + {2}))"};
  x.text = fmt::format(fmt::runtime(texts.at(form)), x.text, y.text, z.text);
  for (std::size_t k = 0; k < x.values.size(); ++k) {
    const float p = x.values[k], q = y.values[k], r = z.values[k];
    // The third is added in another order than it is written, and the fourth is contracted.
    x.values[k] = std::array{p * q, p - q, p + (q + r), std::fma(p, q, r), std::sin(p), p / (2 + r)}.at(form);
  }
  return x;
}

TEST(Formula, FloatArithmeticStaysWithinTheBoundAndTheBoundStaysTight) {
  std::mt19937 random(2);
  std::vector<std::vector<float>> inputs(3, std::vector<float>(formula::block_size));
  for (auto& input : inputs)
    std::ranges::generate(input, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  const number_table none;
  const scope names{none,
                    {{"a", view_of(inputs[0], scalar_type::f32)},
                     {"b", view_of(inputs[1], scalar_type::f32)},
                     {"c", view_of(inputs[2], scalar_type::f32)}},
                    std::nullopt};
  for (int attempt = 0; attempt < 300; ++attempt) {
    const auto term = make_term(random, inputs, 1 + attempt % 4);
    const expression source(term.text);
    formula bound(source, names, precision::of(scalar_type::f32));
    const auto block = bound.evaluate(0, formula::block_size);
    for (std::size_t k = 0; k < formula::block_size; ++k) {
      ASSERT_LE(std::abs(term.values[k] - block.values[k]), block.errors[k]) << term.text;
      ASSERT_LT(block.errors[k], 5e-5) << term.text;
    }
  }
}

TEST(Formula, EachTypeHasItsOwnBoundsFromTheSpecification) {
  const number_table none;
  const auto ulps = [&](const char* text, scalar_type type) {
    const expression source(text);
    formula bound(source, {none, {}, std::nullopt}, precision::of(type));
    const auto block = bound.evaluate(0, 1);
    return (block.errors[0] - precision::of(type).smallest) / block.values[0] / precision::of(type).roundoff / 2;
  };
  for (const auto& [text, bounds] :
       {std::pair("sqrt(2)", std::array{3.0, 0.5, 1.5}), {"1 / 3", {2.5, 0.5, 1}}, {"sin(1)", {4, 4, 2}}}) {
    EXPECT_NEAR(ulps(text, scalar_type::f32), bounds[0], 1e-6) << text;
    EXPECT_NEAR(ulps(text, scalar_type::f64), bounds[1], 1e-6) << text;
    EXPECT_NEAR(ulps(text, scalar_type::f16), bounds[2], 1e-6) << text;
  }
}

TEST(Formula, AStepHoldsWhatFloatArithmeticGivesAndIsRarelyOpen) {
  std::mt19937 random(11);
  std::vector<float> x(100 * formula::block_size);
  std::ranges::generate(x, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  const number_table none;
  const scope names{none, {{"x", view_of(x, scalar_type::f32)}}, std::nullopt};
  const std::vector<std::pair<const char*, float (*)(float)>> steps{
      {"floor(x * 30001)", [](float v) { return std::floor(v * 30001); }},
      {"round(x * 9000 + x / 3)", [](float v) { return std::round(v * 9000 + v / 3); }},
      {"x * 20001 - floor(x * 20001) < 0.5 ? 3 : -8",
       [](float v) { return v * 20001 - std::floor(v * 20001) < 0.5F ? 3.0F : -8.0F; }},
      {"ceil(x * 30001) & 1", [](float v) { return static_cast<float>(static_cast<int>(std::ceil(v * 30001)) & 1); }}};
  for (const auto& [text, in_float] : steps) {
    const expression source(text);
    formula bound(source, names, precision::of(scalar_type::f32));
    std::size_t open = 0;
    for (std::size_t first = 0; first < x.size(); first += formula::block_size) {
      const auto block = bound.evaluate(first, formula::block_size);
      for (std::size_t k = 0; k < formula::block_size; ++k) {
        ASSERT_LE(std::abs(in_float(x[first + k]) - block.values[k]), block.errors[k])
            << text << " at " << x[first + k];
        open += block.errors[k] > 0 ? 1 : 0;
      }
    }
    EXPECT_THAT(open, AllOf(testing::Gt(0), testing::Lt(x.size() / 50))) << text;
  }
}

TEST(Formula, WholeValuesLeaveNoStepOpen) {
  std::vector<double> ramp(2 * formula::block_size);
  std::ranges::iota(ramp, 0);
  const std::vector<float> narrow(ramp.begin(), ramp.end());
  const number_table none;
  const std::vector<std::pair<const char*, double>> cases{
      {"iterate(j, i, 1, x[j + 3 - 2])", 7},
      {"x[x + 3 - 2]", 7},
      {"x[2 * x]", 12},
      {"x[float(i)]", 6},
      {"x[sum(k, 0, 2, x[k + 1]) + i]", 9},
      {"x[floor(floor(x + 0.5) / 3)]", 2},
      {"x[(x > 0 ? i : 0) / 3]", 2},
      {"x[iterate(j, 4 * i, 3, x[j] < 0.5 ? j : floor(j / 2))]", 3},
      {"iterate(j, 24, 3, iterate(m, j, 1, x[floor(m / 2)] < 0.5 ? m : floor(m / 2)))", 3}};
  for (const auto& x : {view_of(narrow, scalar_type::f32), view_of(ramp, scalar_type::f64)}) {
    const scope names{none, {{"x", x}}, std::nullopt};
    for (const auto output : {x.type, scalar_type::i32}) {
      for (const auto& [text, expected] : cases) {
        const expression source(text);
        formula bound(source, names, precision::of_output(output, names.arrays, false));
        const auto block = bound.evaluate(6, 1);
        EXPECT_EQ(block.values[0], expected) << text;
        EXPECT_LT(block.errors[0], 1e-5) << text;
      }
    }
  }
}

TEST(Formula, AStepStaysOpenWhereWholeValuesMayBeRounded) {
  const std::vector<float> x{6, 0x1p24, 0.1F};
  const number_table none;
  for (const auto* text : {"floor(x / 3)", "floor(x[1] + 1 - x[1])", "floor(sum(k, 0, 2, x[k]) - x[1])",
                           "floor(x + x[2] - x[2])", "floor(iterate(j, 6, 2, j > 6 ? j : j * x[2] / x[2]))"}) {
    const expression source(text);
    formula bound(source, {none, {{"x", view_of(x, scalar_type::f32)}}, std::nullopt}, precision::of(scalar_type::f32));
    EXPECT_GE(bound.evaluate(0, 1).errors[0], 0.5) << text;
  }
}

TEST(Formula, RandomValuesDependOnlyOnTheSeedAndTheIndex) {
  const expression source("random(2, 3)");
  const number_table none;
  const auto at = [&](std::uint64_t seed, std::size_t first, std::size_t k) {
    return formula(source, {none, {}, seed}).evaluate(first, 100).values[k];
  };
  EXPECT_EQ(at(0, 0, 50), at(0, 50, 0));
  EXPECT_NE(at(0, 0, 50), at(1, 0, 50));
  EXPECT_THAT(at(0, 0, 7), AllOf(testing::Ge(2), testing::Lt(3)));
}

TEST(Types, EveryHalfSurvivesARoundTrip) {
  for (unsigned bits = 0; bits < 0x10000; ++bits) {
    const std::vector<std::uint16_t> stored{static_cast<std::uint16_t>(bits)};
    const double value = load(view_of(stored, scalar_type::f16), 0);
    std::uint16_t again = 0;
    store({&value, 1}, scalar_type::f16, reinterpret_cast<std::byte*>(&again));
    if (!std::isnan(value)) {
      ASSERT_EQ(again, bits);
    }
  }
  EXPECT_EQ(converted(2049, scalar_type::f16), 2048);
  EXPECT_EQ(converted(2051, scalar_type::f16), 2052);
  EXPECT_EQ(converted(-65519, scalar_type::f16), -65504);
  EXPECT_EQ(converted(65520, scalar_type::f16), HUGE_VAL);
  EXPECT_EQ(converted(0x1p-25, scalar_type::f16), 0);
  EXPECT_EQ(converted(0x1.1p-25, scalar_type::f16), 0x1p-24);
  EXPECT_TRUE(std::isnan(converted(NAN, scalar_type::f16)));
  EXPECT_EQ(converted(0.1, scalar_type::f16), 0.0999755859375);
}

TEST(Types, IntegersDropTheFractionAndWrap) {
  EXPECT_EQ(converted(-1.9, scalar_type::i32), -1);
  EXPECT_EQ(converted(300, scalar_type::u8), 44);
  EXPECT_EQ(converted(-1, scalar_type::u32), 4294967295.0);
  EXPECT_EQ(converted(0x1.8p63, scalar_type::u64), 0x1.8p63);
  EXPECT_EQ(parse_type("unsigned char"), (value_type{scalar_type::u8, 1}));
  EXPECT_EQ(parse_type("float5"), std::nullopt);
}

TEST(Sizes, AnyCountReadsBackInAnyUnit) {
  std::mt19937 random(3);
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const std::size_t count = random() % 1024 + 1;
    const auto power = random() % 4;
    EXPECT_EQ(parse_size(fmt::format(" {}{} ", count, std::array{"", "k", "M", " G"}.at(power))),
              count << (10 * power));
  }
  for (const auto* text : {"1e6", "1_000_000", "10^6", "1.0E+6"}) EXPECT_EQ(parse_size(text), 1'000'000) << text;
  for (const auto* text : {"16Mi", "2^24", "2**24", "16_384K"}) EXPECT_EQ(parse_size(text), 16 * mebi) << text;
  for (const auto* text : {"", "0", "-1", "1.5M", "1e-3", "1.25e1", "024", "1_0", "2^41", "1e999", "1KB", "K", "1025G",
                           "99999999999999999999999"})
    EXPECT_THROW(parse_size(text), input_error) << text;
}

}  // namespace
}  // namespace clgauge
