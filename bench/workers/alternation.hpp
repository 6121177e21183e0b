// Takes the rows of `ab` through fresh pairs of processes. The two sides' visits to a row alternate, and are those of
// `run`.
#pragma once

#include <array>

#include "clgauge/analysis/neighbours.hpp"
#include "clgauge/results/paired_row.hpp"
#include "workers/ab_participant.hpp"
#include "workers/scheduler.hpp"

namespace clgauge::cli {

/// The new side comes first, since there may be no base.
enum side : std::size_t { new_side, base_side };

struct ab_row {
  /// By side.
  std::array<std::optional<std::string>, 2> names;
  std::array<std::optional<variant>, 2> chosen;
  std::array<std::optional<unmeasured_row>, 2> unmeasured;
  paired_row times;
  scatter visit_scatter;
  std::size_t attempts = 0;
  /// For the figures of a sustained load: the row that they come with, and which of energy_suffixes they have.
  std::optional<std::pair<std::size_t, std::size_t>> part_of;
  seconds cost{};  ///< of its last pair

  [[nodiscard]] const std::string& name() const {
    return (names[new_side] ? names[new_side] : names[base_side]).value();
  }
  [[nodiscard]] bool works_on(side which) const { return names[which] && !unmeasured[which]; }
  [[nodiscard]] bool comparable() const { return works_on(new_side) && works_on(base_side); }
};

class alternation {
 public:
  /// `sides` has the new one, and the base if there is one.
  alternation(std::vector<ab_participant> sides, const std::vector<row_match>& matches);

  [[nodiscard]] const std::vector<ab_row>& rows() const { return rows_; }
  [[nodiscard]] const scheduler& workers() const { return scheduler_; }

  /// One pair of processes takes these rows, and returns how long it took to start. Throws input_error if the new
  /// side's kernel file is at fault, and `interrupted`.
  seconds run_pair(const std::vector<std::size_t>& wanted);

 private:
  std::optional<measurement> visit(std::size_t at, side which, row_request request);
  void choose_variants(std::size_t at);
  void alternate(std::size_t at);
  void add_energy_rows(std::size_t at, const measurement& base, const measurement& changed);

  std::vector<ab_row> rows_;
  std::vector<scheduled_row> schedule_;
  std::vector<ab_participant> sides_;  ///< without their workers
  scheduler scheduler_;
  seconds sampling_{};  ///< of the present row, without builds and new buffers
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace clgauge::cli
