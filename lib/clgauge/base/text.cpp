#include "clgauge/base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <iomanip>
#include <numeric>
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
  std::iota(costs.begin(), costs.end(), 0);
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
  std::size_t count = 0;
  const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), count);
  const auto suffix = trimmed(std::string_view(rest, word.data() + word.size()));
  const auto power = suffix.size() == 1 ? std::string_view("kmg").find(suffix) : std::string_view::npos;
  const bool huge = error == std::errc::result_out_of_range;
  if ((count == 0 && !huge) || (!suffix.empty() && power == std::string_view::npos)) {
    throw input_error(
        fmt::format("'{}' is not a size: write a positive whole number of elements, such as 10000, 1K or 16M", text));
  }
  const auto unit = suffix.empty() ? 1 : kibi << (10 * power);
  if (huge || count > max_elements / unit)
    throw input_error(fmt::format("the size {} is over the limit of 1024G elements", text));
  return count * unit;
}

std::string format_time(seconds time) { return scaled(time.count() * 1e9, 1000, {"n", "µ", "m", ""}, "s"); }

std::string format_rate(double per_second, std::string_view unit) {
  return scaled(per_second, 1000, {"", "k", "M", "G", "T", "P"}, unit);
}

std::string format_bytes(double bytes) { return scaled(bytes, kibi, {"", "Ki", "Mi", "Gi", "Ti"}, "B"); }

std::string format_change(double ratio) {
  return ratio < 10 ? fmt::format("{:+.1f}%", (ratio - 1) * 100) : fmt::format("{:.0f}x", ratio);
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
      clean,
      [&](char c) { return std::iscntrl(static_cast<unsigned char>(c)) && keep.find(c) == std::string_view::npos; },
      ' ');
  return clean;
}

std::string in_quotes(std::string_view text) {
  std::ostringstream out;
  out << std::quoted(printable(text));
  return out.str();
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
