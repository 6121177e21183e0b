// Text in aligned columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clgauge::cli {

using cells = std::vector<std::string>;

/// How many columns the text takes.
std::size_t letters(std::string_view text);

/// `alignment` has an 'l' or an 'r' for each column. A line's last cell sets no width, so a short line may end in a
/// long remark.
std::string align_columns(const std::vector<cells>& lines, std::string_view alignment);

/// Each line of `text` after `margin`, without control characters.
std::string indented(std::string_view text, std::string_view margin);

}  // namespace clgauge::cli
