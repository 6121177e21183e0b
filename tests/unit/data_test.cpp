// NumPy headers and struct declarations, whole and damaged.
#include <fmt/format.h>

#include <random>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/declarations.hpp"
#include "clgauge/spec/image_read.hpp"
#include "clgauge/spec/npy_conversion.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

std::string npy(const std::string& dictionary) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(dictionary.size()) + '\0' + dictionary;
}

std::string damaged(std::string text, std::mt19937& random) {
  return text.replace(random() % text.size(), random() % 3, text.substr(random() % text.size(), random() % 6));
}

const std::string structured =
    "{'descr': [('a', '<f4', (2,)), ('', '|V4'), (('title', 'b'), [('c', '>c8')], (2,))], 'fortran_order': True, "
    "'shape': (3, 5), }\n";

TEST(Npy, ReadsAHeaderOrSaysWhyNot) {
  const auto header = parse_npy_header(npy(structured));
  EXPECT_EQ(header.items, 15);
  EXPECT_EQ(header.item.size, 28);
  EXPECT_EQ(header.data_offset, 10 + structured.size());
  EXPECT_THAT(header.item.field_names(), testing::ElementsAre("a", "b.c"));
  EXPECT_THAT(header.item.fields[1].offsets, testing::ElementsAre(12, 16, 20, 24));
  const auto problem = [&](const char* from, const char* to) {
    return error_of<input_error>([&] { parse_npy_header(npy(replaced(structured, from, to))); });
  };
  EXPECT_THAT(problem("<f4", "<f16"), HasSubstr("'<f16'"));
  EXPECT_THAT(problem("3, 5", "4294967296, 4294967296"), HasSubstr("limit"));
  EXPECT_THAT(problem("(2,)", "(9999999,)"), HasSubstr("limit"));
  for (std::size_t length = 0; length < 10 + structured.size(); ++length)
    EXPECT_THROW(parse_npy_header(npy(structured).substr(0, length)), input_error);
}

TEST(Npy, ADamagedHeaderIsReadOrGivesAnInputError) {
  std::mt19937 random(1);
  int read = 0;
  for (int attempt = 0; attempt < 3000; ++attempt)
    read += error_of<input_error>([&] { parse_npy_header(npy(damaged(structured, random))); }) == "no error" ? 1 : 0;
  EXPECT_THAT(read, AllOf(testing::Gt(100), testing::Lt(2500)));
}

TEST(Npy, FortranOrderBecomesCOrderForAnyShape) {
  std::mt19937 random(2);
  for (int attempt = 0; attempt < 50; ++attempt) {
    const std::size_t a = 1 + random() % 5, b = 1 + random() % 5, c = 1 + random() % 5;
    const auto header =
        parse_npy_header(npy(fmt::format("{{'descr': '|u1', 'fortran_order': True, 'shape': ({}, {}, {})}}", a, b, c)));
    std::vector<std::byte> stored(a * b * c);
    for (std::size_t at = 0; at < stored.size(); ++at)
      stored[at] = static_cast<std::byte>((at % a * b + at / a % b) * c + at / a / b);
    std::vector<float> values(stored.size());
    npy_conversion(header, record::of({})).run(stored, std::as_writable_bytes(std::span(values)), true);
    for (std::size_t at = 0; at < values.size(); ++at) ASSERT_EQ(values[at], at);
  }
}

const std::string struct_source = R"(
// typedef struct { int wrong; } outer;
#define VECTOR float3
typedef struct tag { VECTOR p, q[2][N]; enum { one, two } kind; } inner, pair[2];
typedef struct __attribute__((aligned(16))) { const unsigned int count; pair both; struct { char c; } own; } outer;
)";

TEST(Declarations, GiveNamesAndNesting) {
  const auto outer = declarations_of(struct_source, "outer").at(0);
  ASSERT_EQ(outer.fields.size(), 3);
  const auto& both = outer.fields[1];
  EXPECT_EQ(std::tuple(both.name, both.rank, both.fields.size()), std::tuple("both", 1, 3));
  EXPECT_EQ(std::tuple(both.fields[1].name, both.fields[1].rank, both.fields[1].three_lanes), std::tuple("q", 2, true));
  EXPECT_TRUE(both.fields[2].fields.empty());
  EXPECT_EQ(outer.fields[2].fields.at(0).name, "c");
  EXPECT_EQ(declarations_of(struct_source, "struct tag").at(0).fields, both.fields);
  EXPECT_THAT(error_of<input_error>([] { declarations_of("typedef a b; typedef b a;", "a"); }), HasSubstr("limit"));
}

TEST(Declarations, ADamagedSourceIsReadOrGivesAnInputError) {
  std::mt19937 random(3);
  int structs = 0;
  for (int attempt = 0; attempt < 1500; ++attempt)
    error_of<input_error>(
        [&] { structs += declarations_of(damaged(struct_source, random), "outer").at(0).fields.empty() ? 0 : 1; });
  EXPECT_THAT(structs, AllOf(testing::Gt(500), testing::Lt(1500)));
}

TEST(ReadImage, TheBoundOfALinearFilterCoversWeightsOfEightBits) {
  const std::vector<float> pixels{1, 5, 2};
  const array_view view{scalar_type::f32, std::as_bytes(std::span(pixels))};
  std::mt19937 random(4);
  for (int attempt = 0; attempt < 500; ++attempt) {
    const double share = std::uniform_real_distribution(0.0, 1.0)(random);
    const auto read =
        read_image(view, {1, {3, 1, 1}}, sampler_state::of(34).value(), 0, std::vector<bounded_value>{{0.5 + share}});
    EXPECT_NEAR(read.value, 1 + 4 * share, 1e-12);
    EXPECT_LE(std::abs(1 + 4 * std::floor(share * 256) / 256 - read.value), read.error);
    EXPECT_LT(read.error, 4.1 / 256);
  }
}

}  // namespace
}  // namespace clgauge
