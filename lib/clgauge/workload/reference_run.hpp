// Runs a kernel for the sake of one output: a file's reference kernel, or where it has none, the kernel itself.
#pragma once

#include "clgauge/workload/kernel_instance.hpp"

namespace clgauge {

class reference_run {
 public:
  /// It runs as the plain variant, whichever variant `instance` is.
  reference_run(workbench& bench, const kernel_instance& instance, std::size_t output, const expectation& expect);

  /// Spells out all that the output depends on, other than the contents of the inputs.
  [[nodiscard]] std::string key() const;
  /// Throws input_error if an element is left unwritten, and wrong_result if the kernel writes where it must not.
  void run(std::span<std::byte> into) const;

  /// How far each of the `expected` elements can be off by no fault of the kernel. That is the element's answer to a
  /// change in the inputs' last places, which shows cancellation; and a reference kernel's own error, which shows when
  /// it runs in double.
  [[nodiscard]] std::vector<double> slack(array_view expected) const;

 private:
  using input_change = std::function<std::shared_ptr<host_input>(const host_input& original, scalar_type type)>;

  /// `change` replaces each floating input.
  void run(kernel_file file, const input_change& change, std::span<std::byte> into) const;
  void add_sensitivity(array_view expected, std::vector<double>& slack) const;
  void add_own_error(array_view expected, std::vector<double>& slack) const;

  workbench& bench_;
  kernel_file file_;
  std::size_t n_;
  std::vector<std::string> arguments_;
  std::string output_;
  bool is_reference_;
};

}  // namespace clgauge
