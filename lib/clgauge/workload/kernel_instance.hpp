// A kernel file at one size and variant, with its inputs on the host.
#pragma once

#include <memory>
#include <vector>

#include "clgauge/workload/workbench.hpp"

namespace clgauge {

struct kernel_instance {
  /// Reserves room for the buffers, for the inputs, and for `host_copies` more of every buffer on the host.
  kernel_instance(workbench& bench, const kernel_file& described, launch_plan planned, std::size_t host_copies = 0);
  /// With inputs that are made already.
  kernel_instance(const kernel_file& described, launch_plan planned, std::vector<std::shared_ptr<host_input>> given)
      : file(described), plan(std::move(planned)), inputs(std::move(given)) {}

  /// The numbers and the input arrays, by name.
  [[nodiscard]] scope names() const;
  /// The first `count` inputs and outputs, a line for each index. `outputs` is by argument, like `inputs`.
  [[nodiscard]] std::string show(std::size_t count, const std::vector<const region*>& outputs) const;

  const kernel_file& file;
  launch_plan plan;
  std::vector<std::shared_ptr<host_input>> inputs;  ///< by argument; null where it has none
};

}  // namespace clgauge
