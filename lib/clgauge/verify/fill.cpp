#include "clgauge/verify/fill.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "clgauge/base/vectorised.hpp"

namespace clgauge {

void fill_array(const expression& source, const scope& names, scalar_type type, std::span<std::byte> into) {
  const auto element_size = size_of(type);
  const double largest = is_floating(type) ? largest_of(type) : 0x1p64;
  for_each_slice(source, names, {}, 0, into.size() / element_size, [&](slice& part) {
    while (const auto block = part.next()) {
      const auto bad = [=](double value) { return !(std::abs(value) <= largest); };
      if (vectorised([=, values = block->values] { return std::ranges::count_if(values, bad); }) > 0) {
        const auto at = static_cast<std::size_t>(std::ranges::find_if(block->values, bad) - block->values.begin());
        source.fail(fmt::format("it is {} at i = {}, which is not a finite {}", block->values[at], block->first + at,
                                name_of(type)));
      }
      store(block->values, type, into.data() + block->first * element_size);
    }
  });
}

std::string signature(const expression& source, const number_table& numbers) {
  auto text = source.text();
  for (const auto& name : source.names()) {
    if (const auto found = numbers.find(name); found != numbers.end())
      text += fmt::format(";{}={}", name, found->second);
  }
  return text;
}

}  // namespace clgauge
