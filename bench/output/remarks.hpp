// What a table says about a row beside its figures.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "clgauge/results/model.hpp"
#include "output/columns.hpp"

namespace clgauge::cli {

/// Reasons are long, so the table has a number and the reason stands once below it.
class footnotes {
 public:
  std::string mark(const std::string& text);
  [[nodiscard]] std::string list() const;

 private:
  std::vector<std::string> texts_;
};

/// What a reader must not miss about any of these rows. Of each kind, it tells of the last row that has it.
cells warnings_of(std::span<const measurement* const> rows, footnotes& notes);

/// What else there is to know about a row: its share of a ceiling, its variant and its phases.
cells particulars_of(const measurement& row, bool with_variant);

/// "4.2%"
std::string percent_text(double share);

/// How far the row's interval reaches above its figure.
std::string uncertainty_text(const measurement& row);

/// In "ns", "us", "ms" or "s". Without a unit, in the one that fits.
std::string time_text(double nanoseconds, const std::string& unit);

/// With three digits, or all of its whole ones.
std::string number_text(double value);

/// What a row's rate counts: bytes, or operations if it is bound by them. The amount is 0 if it declares neither.
struct counted_work {
  double amount;
  std::string unit;  ///< of the rate
};
counted_work work_of(const measurement& row);

/// Empty if the row declares no work.
std::string rate_of(const measurement& row, double nanoseconds);

}  // namespace clgauge::cli
