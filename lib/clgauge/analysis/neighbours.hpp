// A few values say little about a row's scatter. Rows of one kind and of similar times scatter alike, and say more.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace clgauge {

/// Of logarithms.
struct scatter {
  double variance = 0, freedom = 0;

  [[nodiscard]] scatter pooled_with(const scatter& other) const;
};

struct row_scatter {
  std::string kind;
  double time = 0;
  scatter own;
};

/// For each row, the median variance of itself and of up to 12 rows next to it, with a degree of freedom for each of
/// those.
std::vector<scatter> neighbours_of(std::span<const row_scatter> rows);

}  // namespace clgauge
