// A kernel file at one size and variant, with its inputs on the host.
#pragma once

#include <memory>
#include <vector>

#include "clgauge/spec/parts.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {

struct kernel_instance {
  /// `described` must be prepared. Reserves room for the buffers, for the inputs, and for `host_copies` more of every
  /// buffer on the host.
  kernel_instance(workbench& bench, const kernel_file& described, launch_plan planned, std::size_t host_copies = 0);
  /// With inputs that are made already, and that no expression will look at.
  kernel_instance(const kernel_file& described, launch_plan planned, std::vector<std::shared_ptr<host_input>> given)
      : file(described), plan(std::move(planned)), inputs(std::move(given)) {}

  /// The numbers and the input arrays, by name, for the expressions of that output.
  [[nodiscard]] scope names(std::size_t output) const;
  /// The first `count` inputs and outputs, a line for each index. `outputs` is by argument, like `inputs`.
  [[nodiscard]] std::string show(std::size_t count, const std::vector<const region*>& outputs) const;

  const kernel_file& file;
  launch_plan plan;
  std::vector<std::shared_ptr<host_input>> inputs;  ///< by argument; null where it has none

 private:
  array_table arrays_;
  std::vector<std::shared_ptr<host_input>> parts_;  ///< those of the arrays that are no whole input
};

/// What any route from the host's inputs to its outputs amounts to.
work pipeline_work(const kernel_instance& instance);

/// The values of a buffer's fill. With the same seed, all rows share one array. A struct's other bytes are 0.
std::shared_ptr<host_input> input_from_fill(workbench& bench, const argument& declared, const planned_argument& planned,
                                            const number_table& numbers, std::uint64_t seed);

/// Spells out a buffer's type, length and shape.
std::string buffer_key(const argument& declared, const planned_argument& planned);

/// That part of a buffer's contents, which are themselves that if it is the whole.
std::shared_ptr<host_input> part_of(workbench& bench, const std::shared_ptr<host_input>& whole, const array_part& part);

}  // namespace clgauge
