// Oclgrind as a sanitizer. It exits with 0 whatever it finds, so its log is what counts.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "workers/remote_worker.hpp"

namespace clgauge::cli {

class sanitizer {
 public:
  /// Throws input_error if Oclgrind is not installed.
  sanitizer();

  /// Tracking uninitialised values takes a pass of its own: it hides races, and crashes on some correct kernels.
  enum class pass { accesses, uninitialised };

  /// `plain`, with its workers under the simulator.
  [[nodiscard]] launcher around(launcher plain, pass looking_for) const;
  /// Overrules a row's outcome with what was logged since the last call: a fault, or that the simulator gave up.
  /// False if nothing was.
  bool review(const std::string& row, pass looking_for, row_outcome& outcome) const;

 private:
  std::shared_ptr<const std::filesystem::path> log_;
};

}  // namespace clgauge::cli
