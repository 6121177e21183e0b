// A named row, and how to make its workload. Listing rows needs no device.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "clgauge/base/variant.hpp"

namespace clgauge {

class workbench;
class workload;
struct kernel_file;

struct row {
  using factory = std::function<std::unique_ptr<workload>(workbench&, const variant&)>;

  /// "kernel/mul/tuned"
  std::string family;
  /// The N in its name; 0 if it has none.
  std::size_t size = 0;
  factory make;
  /// The kernel file whose variants `make` takes, if any.
  std::shared_ptr<const kernel_file> kernel;
  bool tuned = false;
  bool cold = false;
  /// Nobody asked for this size by number, so it is left out where it would take too long.
  bool default_size = false;

  [[nodiscard]] std::string name() const {
    return family + (size > 0 ? "/" + std::to_string(size) : "") + (cold ? "/cold" : "");
  }
};

}  // namespace clgauge
