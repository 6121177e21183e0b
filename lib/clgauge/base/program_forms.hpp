// A program is one text wherever it is passed on, kept or fingerprinted. These marks let that text stand for several
// units that are linked, or for a binary.
#pragma once

#include <string_view>

namespace clgauge {

/// Ends a unit that is compiled apart. The rest of its line is that unit's own options.
inline constexpr std::string_view end_of_unit = "\n#pragma clgauge end_of_unit ";

/// Then come the device's name, a newline and the binary. No source has a null in it.
inline constexpr std::string_view start_of_binary{"\0binary ", 8};

}  // namespace clgauge
