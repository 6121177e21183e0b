// One point of a kernel's tuning space. Kernel files define such points, the tuner picks one, results record it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace clgauge {

using macro_value = std::variant<std::int64_t, double, std::string>;

/// Nothing for a text, unless that is a decimal number.
std::optional<double> number_of(const macro_value& value);

struct variant {
  std::map<std::string, macro_value> macros;
  std::vector<std::size_t> local;  ///< empty: the driver chooses
  std::size_t size = 0;            ///< n, for a row that chooses its own

  bool operator==(const variant&) const = default;
};

/// "ITEMS=2 WIDTH=4 local=16x16"
std::string to_string(const variant& chosen);

/// "-DITEMS=2 -DWIDTH=4"
std::string macro_options(const variant& chosen);

}  // namespace clgauge
