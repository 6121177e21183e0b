// What a gate is told: the changes that matter, and the renames and removals that are meant.
#pragma once

#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "clgauge/base/pattern.hpp"

namespace clgauge {

/// The change that matters, as a share: overall, and for rows by pattern.
struct thresholds {
  double overall = 0.05;
  std::vector<std::pair<std::regex, double>> by_pattern;  ///< the last that matches counts

  /// Takes "5" or "REGEX=20", in percent. Throws input_error.
  void add(const std::string& text);
  [[nodiscard]] double of(const std::string& row) const;
};

/// Replaces one or more whole parts of a row's name.
struct row_rename {
  /// Takes "OLD=NEW", of which each may be a kernel file's path. Throws input_error.
  static row_rename parse(const std::string& text);

  std::string from, to;
  /// It stays in a repository after the change, so it yields to a base that has the new name already.
  bool lasting = false;
};

/// A row's name on each side that has it.
struct row_match {
  std::optional<std::string> base, changed;

  [[nodiscard]] const std::string& name() const { return changed ? *changed : base.value(); }
};

struct gate_rules {
  thresholds limits;
  std::vector<row_rename> renames;
  std::vector<std::regex> removals;
  bool strict = false;         ///< an inconclusive row fails
  bool allow_no_base = false;  ///< having nothing to compare passes

  /// Takes a regular expression. Throws input_error.
  void add_removal(const std::string& pattern);
  [[nodiscard]] bool is_removed(const std::string& row) const;
  /// The rows that `wanted` lets through, in the base's order and then the new side's. If each side has just one
  /// kernel, those two are matched whatever they are called.
  [[nodiscard]] std::vector<row_match> match(const std::vector<std::string>& base,
                                             const std::vector<std::string>& changed, const row_filter& wanted) const;
};

}  // namespace clgauge
