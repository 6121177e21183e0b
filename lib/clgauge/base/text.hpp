// Numbers and names as people read and type them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clgauge/base/time.hpp"

namespace clgauge {

inline constexpr std::size_t kibi = 1024;
inline constexpr std::size_t mebi = kibi * kibi;
inline constexpr std::size_t gibi = kibi * mebi;

/// The most elements that a size or a buffer may have.
inline constexpr std::size_t max_elements = kibi * gibi;

/// Reads "10000", "10_000", "1e6", "2^20", "1K", "16Mi" or "2G", with K = 1024. Throws input_error.
std::size_t parse_size(std::string_view text);

/// "51.8 µs"
std::string format_time(seconds time);
inline std::string format_nanoseconds(double time) { return format_time(seconds(time * 1e-9)); }
/// "1.20 mJ"
std::string format_joules(double joules);
/// Nanoseconds, or nanojoules.
inline std::string format_cost(double cost, bool in_joules) {
  return in_joules ? format_joules(cost * 1e-9) : format_nanoseconds(cost);
}
/// "3.89 TB/s" from 3.888e12 and "B/s"
std::string format_rate(double per_second, std::string_view unit);
/// "64.0 MiB"
std::string format_bytes(double bytes);
/// "16M" from 16777216; in full where that would not be exact
std::string format_size(std::size_t count);
/// "+4.2%" from 1.042, and "12x" from 12
std::string format_change(double ratio);
/// "1 row", "2 rows"
std::string counted(std::size_t count, std::string_view noun);

std::string lower_case(std::string_view text);
std::string trimmed(std::string_view text);
/// With `to` in place of each `from`.
std::string replaced(std::string text, std::string_view from, std::string_view to);
/// The pieces between separators. One at the very end starts no further piece.
std::vector<std::string> split(std::string_view text, char separator);

/// The text without control characters, so that a name cannot steer the terminal. `keep` lists exceptions.
std::string printable(std::string_view text, std::string_view keep = "");
/// The printable text as a string literal of C or TOML.
std::string in_quotes(std::string_view text);

/// The text as one word of a shell's command.
std::string shell_word(const std::string& text);

/// Two digits for each byte.
std::string to_hex(std::string_view bytes);
/// Nothing if it is not such a text.
std::optional<std::vector<std::byte>> from_hex(std::string_view digits);

/// "; did you mean 'x'?" if one of `known` is close to `word`, and otherwise the list of them.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace clgauge
