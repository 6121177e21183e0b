#include "clgauge/base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/hex.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <regex>
#include <span>
#include <sstream>
#include <utility>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

std::string scaled(double value, double step, std::initializer_list<std::string_view> prefixes, std::string_view unit) {
  const auto* prefix = prefixes.begin();
  for (; value >= 999.5 && prefix + 1 != prefixes.end(); ++prefix) value /= step;
  const int decimals = value >= 99.95 ? 0 : (value >= 9.995 ? 1 : 2);
  return fmt::format("{:.{}f} {}{}", value, decimals, *prefix, unit);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::ranges::iota(costs, 0);
  for (const char letter : from) {
    auto diagonal = costs[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const auto replace = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(costs[at], std::min({replace, costs[at] + 1, costs[at - 1] + 1}));
    }
  }
  return costs.back();
}

}  // namespace

std::size_t parse_size(std::string_view text) {
  const auto word = lower_case(trimmed(text));
  const std::regex form(
      R"((?:([1-9]\d*(?:_\d{3})*)|(\d+(?:\.\d+)?e\+?\d+)|(2|10) ?(?:\^|\*\*) ?(\d+)) *(?:([kmg])i?)?)");
  const auto refuse = [&](std::string_view hint) {
    return input_error(fmt::format("'{:.100}' is not a size: {}", text, hint));
  };
  std::smatch parts;
  if (word.size() > 100 || !std::regex_match(word, parts, form)) {
    throw refuse(word.size() == 3 && word[0] == '0'
                     ? "a comma separates sizes, so write 1024 or 1_024, not 1,024"
                     : "write a positive whole number of elements, such as 10000, 1e6, 2^20, 1K or 16M");
  }
  const auto number = [&](std::size_t part) {
    auto digits = parts.str(part);
    std::erase(digits, '_');
    double value = HUGE_VAL;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  };
  double count = parts[3].matched ? std::pow(number(3), number(4)) : number(parts[1].matched ? 1 : 2);
  if (count < 1 || count != std::trunc(count)) throw refuse("it is not a positive whole number");
  if (parts[5].matched) count *= static_cast<double>(kibi << (10 * std::string_view("kmg").find(parts.str(5))));
  if (count > static_cast<double>(max_elements))
    throw input_error(fmt::format("the size {} is over the limit of 1024G elements", text));
  return static_cast<std::size_t>(count);
}

std::string format_time(seconds time) { return scaled(time.count() * 1e9, 1000, {"n", "µ", "m", ""}, "s"); }

std::string format_joules(double joules) { return scaled(joules * 1e9, 1000, {"n", "µ", "m", "", "k"}, "J"); }

std::string format_rate(double per_second, std::string_view unit) {
  return scaled(per_second, 1000, {"", "k", "M", "G", "T", "P"}, unit);
}

std::string format_bytes(double bytes) { return scaled(bytes, kibi, {"", "Ki", "Mi", "Gi", "Ti"}, "B"); }

std::string format_size(std::size_t count) {
  std::size_t prefix = 0;
  for (; count > 0 && count % kibi == 0 && prefix < 3; ++prefix) count /= kibi;
  return fmt::format("{}{}", count, std::array{"", "K", "M", "G"}.at(prefix));
}

std::string format_change(double ratio) {
  return ratio < 10 ? fmt::format("{:+.1f}%", (ratio - 1) * 100) : fmt::format("{:.0f}x", ratio);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (auto& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) + 1 - first));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::istringstream whole{std::string(text)};
  std::vector<std::string> pieces;
  for (std::string piece; std::getline(whole, piece, separator);) pieces.push_back(piece);
  return pieces;
}

std::string printable(std::string_view text, std::string_view keep) {
  std::string clean(text);
  std::ranges::replace_if(
      clean, [&](char c) { return std::iscntrl(static_cast<unsigned char>(c)) && !keep.contains(c); }, ' ');
  return clean;
}

std::string in_quotes(std::string_view text) {
  std::ostringstream out;
  out << std::quoted(printable(text));
  return out.str();
}

std::string shell_word(const std::string& text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::string_view("_-./").contains(c); };
  return std::ranges::all_of(text, plain) ? text : fmt::format("'{}'", replaced(text, "'", "'\\''"));
}

std::string to_hex(std::string_view bytes) { return boost::algorithm::hex_lower(std::string(bytes)); }

std::optional<std::vector<std::byte>> from_hex(std::string_view digits) {
  try {
    const auto text = boost::algorithm::unhex(std::string(digits));
    const auto bytes = std::as_bytes(std::span(text));
    return std::vector(bytes.begin(), bytes.end());
  } catch (const boost::algorithm::hex_decode_error&) {
    return std::nullopt;
  }
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const auto distance = [&](const std::string& other) { return edit_distance(lower_case(word), lower_case(other)); };
  const auto& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::min<std::size_t>(2, word.size() / 2))
    return fmt::format("; did you mean '{}'?", nearest);
  return fmt::format("; known here: {}", fmt::join(known, ", "));
}

}  // namespace clgauge
