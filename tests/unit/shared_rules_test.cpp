// The rules that the scripts repeat. tests/cli/test_shared_rules.py holds those to the same cases.
#include <nlohmann/json.hpp>

#include "clgauge/base/text.hpp"
#include "clgauge/results/row_name.hpp"
#include "output/markup.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

nlohmann::json cases_of(const char* rule) {
  return nlohmann::json::parse(std::ifstream(CLGAUGE_SHARED_RULES)).at(rule);
}

template <typename Given, typename Format>
void expect_texts(const char* rule, Format format) {
  for (const auto& each : cases_of(rule)) EXPECT_EQ(format(each[0].get<Given>()), each[1].get<std::string>());
}

TEST(SharedRules, Texts) {
  expect_texts<double>("times", format_nanoseconds);
  expect_texts<double>("rates", [](double rate) { return format_rate(rate, "B/s"); });
  expect_texts<double>("nanojoules", [](double energy) { return format_joules(energy * 1e-9); });
  expect_texts<double>("changes", format_change);
  expect_texts<std::size_t>("sizes", format_size);
  expect_texts<std::string>("markdown", cli::markdown_text);
  expect_texts<std::string>("spreadsheet",
                            [](const std::string& text) { return replaced(cli::csv_text(text), "\"", ""); });
}

TEST(SharedRules, Names) {
  for (const auto& each : cases_of("names")) {
    const auto parts = row_name::of(each[0]);
    EXPECT_EQ(nlohmann::json({each[0], parts.family, parts.size, parts.cold}), each);
  }
}

}  // namespace
}  // namespace clgauge
