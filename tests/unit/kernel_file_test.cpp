// Reading kernel files, their sources and their data files.
#include "clgauge/spec/kernel_file.hpp"

#include <fmt/format.h>

#include <random>
#include <ranges>

#include "clgauge/base/error.hpp"
#include "clgauge/device/build_log.hpp"
#include "clgauge/spec/chunks.hpp"
#include "clgauge/spec/formula.hpp"
#include "clgauge/spec/source.hpp"
#include "clgauge/tune/space.hpp"
#include "clgauge/verify/validate.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

const std::string saxpy = R"toml(source = "k.cl"
entry = "saxpy"
global = "n / WIDTH"
flops = "2 * n"

[tune]
WIDTH = [1, 4]
local = [64, 256]

[[arg]]
name = "a"
type = "float"
value = 2.5

[[arg]]
name = "x"
type = "float[n]"
fill = "random(-1, 1)"

[[arg]]
name = "y"
type = "float[n]"
fill = "cos(i)"
expect = "a * x + y"
)toml";

std::string with_first(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

class KernelFile : public testing::Test {
 protected:
  kernel_file load(const std::string& text) {
    directory.write("k.cl", "kernel void saxpy() {}\n");
    auto file = load_kernel_file(directory.write("k.toml", text)).at(0);
    validate(file, 1024);
    return file;
  }

  std::string problem(const std::string& from, const std::string& to) {
    return error_of<input_error>([&] { load(with_first(saxpy, from, to)); });
  }

  temporary_directory directory;
};

TEST_F(KernelFile, PlansALaunch) {
  const auto file = load(saxpy);
  const auto plan = plan_launch(file, {}, 1024, {{{"WIDTH", 4}}, {64}});
  EXPECT_EQ(file.name, "k");
  EXPECT_EQ(plan.launches.at(0).global, std::vector<std::size_t>{256});
  EXPECT_EQ(plan.bytes, 3 * 4096);
  EXPECT_EQ(plan.flops, 2048);
  EXPECT_EQ(plain_variant(file, {}, 1024), (variant{{{"WIDTH", 1}}, {}}));
}

TEST_F(KernelFile, NeverRoundsTheGlobalSizeUp) {
  const auto file = load(saxpy);
  EXPECT_THAT(error_of<input_error>([&] { plan_launch(file, {}, 1000, {{{"WIDTH", 1}}, {64}}); }),
              AllOf(HasSubstr("k.toml:3: global"), HasSubstr("round_up")));
  EXPECT_EQ(variant_space(file, {}, 1024).size(), 5);
  EXPECT_EQ(variant_space(file, {}, 256).size(), 4);
  EXPECT_EQ(variant_space(file, {}, 1009).size(), 1);
}

std::vector<std::string> variants_of(const kernel_file& file) {
  const variant_space space(file, {}, 1024);
  std::vector<std::string> all;
  for (std::size_t point = 0; point < space.size(); ++point) {
    all.push_back(to_string(space.at(point)));
    EXPECT_EQ(space.find(space.at(point)), point);
  }
  return all;
}

TEST_F(KernelFile, ThePlainVariantMeetsTheConstraintsButNeedNotBeWorthTrying) {
  EXPECT_THAT(variants_of(load("constraints = ['WIDTH * local == 1024']\n" + saxpy)),
              testing::ElementsAre("WIDTH=4 local=256"));
  EXPECT_THAT(variants_of(load("worth_trying = ['WIDTH * local == 1024']\n" + saxpy)),
              testing::ElementsAre("WIDTH=1", "WIDTH=4 local=256"));
  EXPECT_THROW(variants_of(load("constraints = ['WIDTH > n']\n" + saxpy)), unsupported);
  EXPECT_THAT(problem("flops", "constraints = ['WIDHT > 1']\nflops"), HasSubstr("did you mean 'WIDTH'"));
}

TEST_F(KernelFile, ThePlainVariantIsSoughtOnceForEachSizeAndDevice) {
  const auto file = load("constraints = ['WIDTH == (n > 1024 || device_is_gpu ? 4 : 1)']\n" + saxpy);
  file.tune.first_combinations.clear();
  const variant narrow{{{"WIDTH", 1}}, {}}, wide{{{"WIDTH", 4}}, {}};
  for (int pass = 0; pass < 2; ++pass) {
    EXPECT_EQ(plain_variant(file, {}, 1024), narrow);
    EXPECT_EQ(plain_variant(file, {}, 4096), wide);
    EXPECT_EQ(plain_variant(file, {.gpu = true}, 1024), wide);
    EXPECT_EQ(file.tune.first_combinations.size(), 3);
  }
}

TEST_F(KernelFile, ANumberInQuotesIsAVariableToo) {
  const auto file = load("define = { MOST = '2', n = '7' }\nconstraints = ['WIDTH > MOST', 'local == 64']\n" +
                         with_first(saxpy, "[1, 4]", "['1', '4']"));
  EXPECT_THAT(variants_of(file), testing::ElementsAre("WIDTH=4 local=64"));
  EXPECT_EQ(plan_launch(file, {}, 1024, plain_variant(file, {}, 1024)).launches.at(0).global.at(0), 256);
  EXPECT_EQ(number_of("-0.5"), -0.5);
  EXPECT_EQ(number_of("0"), 0);
  for (const std::string text : {"010", "-010", "0x10", "4u", "0.5f", "inf", "nan", "1e999", "1 + 1", ""})
    EXPECT_FALSE(number_of(text)) << text;
}

TEST_F(KernelFile, PruningKeepsJustTheCombinationsThatMeetTheConstraints) {
  std::mt19937 random(15);
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::array<std::size_t, 4> of{random() % 3, random() % 3, random() % 3, random() % 3};
    const int most = static_cast<int>(2 + random() % 12);
    const auto rules =
        fmt::format("constraints = ['area <= {}', 'sqrt({:c} - {:c}) + 1']\nparams.area = '{:c} * {:c}'\n", most,
                    'A' + of[0], 'A' + of[1], 'A' + of[2], 'A' + of[3]);
    std::vector<std::string> expected;
    for (int at = 0; at < 64; ++at) {
      const std::array values{4 - at / 16, 1 + at / 4 % 4, 1 + at % 4};
      if (values.at(of[2]) * values.at(of[3]) <= most && values.at(of[0]) >= values.at(of[1]))
        expected.push_back(fmt::format("A={} B={} C={} WIDTH=1", values[0], values[1], values[2]));
    }
    const auto* space = "A = [4, 3, 2, 1]\nB = [1, 2, 3, 4]\nC = [1, 2, 3, 4]\nWIDTH = [1]";
    EXPECT_EQ(variants_of(load(rules + with_first(saxpy, "WIDTH = [1, 4]\nlocal = [64, 256]", space))), expected);
  }
}

/// Some of its clauses are infinite or no number, for some values.
std::string random_condition(std::mt19937& random, int depth) {
  const char one = static_cast<char>('A' + random() % 3), other = static_cast<char>('A' + random() % 3);
  if (depth > 0) {
    const auto left = random_condition(random, depth - 1), right = random_condition(random, depth - 1);
    return fmt::format("{}({} {} {})", random() % 8 == 0 ? "!" : "", left, random() % 2 == 0 ? "&&" : "||", right);
  }
  const std::array clauses{fmt::format("{} == {}", one, random() % 4), fmt::format("{} > {}", one, other),
                           fmt::format("sqrt({} - {})", one, other), fmt::format("{} / ({} - 1)", one, other)};
  return clauses.at(random() % clauses.size());
}

TEST_F(KernelFile, AConstraintMeansTheSameWhenItIsTakenApart) {
  std::mt19937 random(16);
  const auto* space = "A = [0, 1, 2, 3]\nB = [0, 1, 2, 3]\nC = [0, 1, 2, 3]\nWIDTH = [1]";
  for (int attempt = 0; attempt < 100; ++attempt) {
    const expression whole(random_condition(random, 1 + attempt % 4));
    std::vector<std::string> expected;
    for (const auto [a, b, c] :
         std::views::cartesian_product(std::views::iota(0, 4), std::views::iota(0, 4), std::views::iota(0, 4))) {
      if (a + b + c == 0 || evaluate(whole, {{"A", a}, {"B", b}, {"C", c}}) != 0)
        expected.push_back(fmt::format("A={} B={} C={} WIDTH=1", a, b, c));
    }
    const auto rules = fmt::format("worth_trying = ['{}']\n", whole.text());
    EXPECT_EQ(variants_of(load(rules + with_first(saxpy, "WIDTH = [1, 4]\nlocal = [64, 256]", space))), expected)
        << whole.text();
  }
}

TEST_F(KernelFile, AConstraintExcludesAVariantThatLacksAParameterOfALaterClause) {
  const std::string rules = "params.p = 'n / (WIDTH - 1)'\nconstraints = ['WIDTH == 1 || p > 2', 'local == 64']\n";
  EXPECT_THAT(variants_of(load(rules + saxpy)), testing::ElementsAre("WIDTH=4 local=64"));
}

TEST_F(KernelFile, OneConstraintPrunesATrillionCombinationsClauseByClause) {
  std::string space = "WIDTH = [1]", rule = "A == 7";
  for (char name = 'A'; name <= 'L'; ++name) {
    space += fmt::format("\n{} = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]", name);
    if (name > 'A') rule += fmt::format(" && ({0} == {1:c} || {0} == 9 && A == 0)", name, name - 1);
  }
  const auto rules = fmt::format("constraints = ['{}']\n", rule);
  EXPECT_THAT(variants_of(load(rules + with_first(saxpy, "WIDTH = [1, 4]\nlocal = [64, 256]", space))),
              testing::ElementsAre("A=7 B=7 C=7 D=7 E=7 F=7 G=7 H=7 I=7 J=7 K=7 L=7 WIDTH=1"));
}

TEST_F(KernelFile, ErrorsNameTheFileTheLineAndTheKey) {
  EXPECT_THAT(problem("expect", "expcet"),
              AllOf(HasSubstr("k.toml:24: unknown key 'expcet'"), HasSubstr("did you mean 'expect'")));
  EXPECT_THAT(problem("a * x", "a * z"), HasSubstr("k.toml:24: expect: unknown name 'z'"));
  EXPECT_THAT(problem("\"float\"", "\"flaot\""),
              AllOf(HasSubstr("k.toml:12: type"), HasSubstr("did you mean 'float'")));
  EXPECT_THAT(problem("\"float\"", "\"uint\""),
              HasSubstr("k.toml:13: value: 2.5 at n = 1024 does not fit the type uint"));
  EXPECT_THAT(problem("k.cl", "none.cl"), HasSubstr("k.toml:1: source: there is no file"));
  EXPECT_THAT(problem("flops", "options = '-DWIDTH=2'\nflops"),
              HasSubstr("k.toml:8: WIDTH: options or [define] sets this macro too"));
  EXPECT_THAT(problem("[1, 4]", "[]"), HasSubstr("k.toml:7: WIDTH: the list is empty"));
  EXPECT_THAT(problem("[64, 256]", "[[8, 8]]"), HasSubstr("k.toml:8: local: a local size needs 1 dimension"));
  EXPECT_THAT(problem("\"saxpy\"", "saxpy"), HasSubstr("k.toml:2: not valid TOML"));
  EXPECT_THAT(problem("\"y\"", "\"x\""), HasSubstr("two arguments are called 'x'"));
}

TEST_F(KernelFile, AReferenceKernelsLocalSizeHasTheDimensionsOfItsGlobalOne) {
  const std::string expect = "\"a * x + y\"";
  EXPECT_THAT(problem(expect, "{ kernel = 'naive', global = [32, 32], local = 8 }"), HasSubstr("needs 2 dimensions"));
  EXPECT_THAT(problem(expect, "{ kernel = 'naive', local = [8, 8] }"), HasSubstr("needs 1 dimension"));
  EXPECT_NO_THROW(load(with_first(saxpy, expect, "{ kernel = 'naive', global = [32, 32], local = [8, 8] }")));
}

TEST_F(KernelFile, AKernelWithoutAReferenceIsRefusedWithTheLineToAdd) {
  EXPECT_THAT(problem("expect", "# expect"), AllOf(HasSubstr("no reference"), HasSubstr("expect = \"")));
  EXPECT_THAT(problem("expect =", "tolerance = { relative = 1 }\nexpect ="), HasSubstr("zeros would pass"));
  EXPECT_THAT(problem("\"a * x + y\"", "{ kernel = 'saxpy' }"), HasSubstr("its own reference"));
}

TEST_F(KernelFile, RefusesInputPastItsLimits) {
  std::string dimensions;
  for (char name = 'A'; name < 'U'; ++name) dimensions += std::string(1, name) + " = [1, 2]\n";
  EXPECT_THAT(error_of<input_error>([&] { variants_of(load(with_first(saxpy, "WIDTH = ", dimensions + "WIDTH = "))); }),
              HasSubstr("limit of 2000000 variants"));
  EXPECT_THAT(problem("flops", std::string(2 << 20, '\n') + "flops"), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(problem("\"2 * n\"", std::string(1000, '[')), HasSubstr("not valid TOML"));
  std::string deep;
  for (int level = 0; level < 100'000; ++level) deep += "a.";
  EXPECT_THAT(problem("flops", deep + "flops"), HasSubstr("limit of 2000 dots"));
}

TEST_F(KernelFile, WhatFuzzingFoundIsAnInputError) {
  for (const auto* line : {"é = 1\n", "a = 1µ\n", "[=]\n", "[[\n"})
    EXPECT_THAT(problem("flops", line + std::string("flops")), HasSubstr("k.toml:4: not valid TOML"));
}

TEST_F(KernelFile, DamagedFilesLoadOrGiveAnInputError) {
  std::mt19937 random(4);
  int loaded = 0;
  for (int attempt = 0; attempt < 1500; ++attempt) {
    auto text = saxpy;
    text.replace(random() % text.size(), random() % 3, saxpy.substr(random() % saxpy.size(), random() % 6));
    loaded += error_of<input_error>([&] { return variant_space(load(text), {}, 1024).size(); }) == "no error" ? 1 : 0;
  }
  EXPECT_THAT(loaded, AllOf(testing::Gt(50), testing::Lt(1000)));
}

TEST_F(KernelFile, OnlyPointwiseKernelsAreCutIntoChunks) {
  const auto chunks = [&](const std::string& text) {
    const auto file = load(text);
    return plan_chunks(file, {}, plan_launch(file, {}, 200'003, plain_variant(file, {}, 200'003)));
  };
  EXPECT_EQ(chunks(saxpy).size(), 4);
  EXPECT_EQ(chunks(saxpy).back().launches.at(0).global[0], 200'003 - 3 * 65536);
  for (const auto* reference : {"x[0]", "x + i", "x / n"})
    EXPECT_THROW(chunks(with_first(saxpy, "a * x + y", reference)), unsupported);
}

TEST(BuiltInKernels, EachHasVariantsForCpusAndGpus) {
  const auto files = built_in_kernel_files();
  EXPECT_GT(files.size(), 20);
  for (const auto& file : files) {
    for (const bool gpu : {false, true}) {
      const device_facts device{gpu, false, 7, 1UZ << 28};
      const variant_space space(file, device,
                                file.peak ? evaluate_count(file.peak.value().size, device.numbers()) : 1'000'003);
      EXPECT_EQ(space.size() > 1, !file.tune.empty()) << file.name;
    }
  }
}

TEST(Source, IncludesAreInlinedAndLinesKeepTheirNames) {
  const temporary_directory directory;
  directory.write("é d/a.h", "\xEF\xBB\xBF#pragma once\r\n#include \"a.h\"\r\nin_header\r\n");
  const auto path = directory.write(
      "k.cl",
      "#include \"é d/a.h\"\n # include \"é d/a.h\"\n/*\n#include \"k2.cl\"\n*/\nin_source\n#include <other.h>\n");
  directory.write("k2.cl", "in_comment");
  const auto text = joined_sources({{path}});
  EXPECT_EQ(text.find("in_header"), text.rfind("in_header"));
  EXPECT_THAT(text, AllOf(HasSubstr("#include <other.h>"), testing::Not(HasSubstr("in_comment")),
                          testing::Not(HasSubstr("\xEF"))));
  const auto place_of = [&](const char* word) {
    const auto line = std::count(text.begin(), text.begin() + static_cast<std::ptrdiff_t>(text.find(word)), '\n') + 1;
    return relocate("<kernel>:" + std::to_string(line) + ":1: error", text);
  };
  EXPECT_THAT(place_of("in_header"), testing::EndsWith("é d/a.h:3:1: error"));
  EXPECT_THAT(place_of("in_source"), testing::EndsWith("k.cl:6:1: error"));
}

}  // namespace
}  // namespace clgauge
