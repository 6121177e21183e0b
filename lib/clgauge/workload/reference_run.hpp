// Runs launches for the sake of one output: those of its reference, or where it has none, the file's own.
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

  /// How far each of the `expected` elements of that part can be off by no fault of the kernel. That is the element's
  /// answer to a change in the inputs' last places, which shows cancellation; and a reference kernel's own error, which
  /// shows when it runs in double.
  [[nodiscard]] std::vector<double> slack(const array_part& part, array_view expected) const;

 private:
  using input_list = std::vector<std::shared_ptr<host_input>>;

  [[nodiscard]] launch_plan plan_of(const kernel_file& file) const;
  [[nodiscard]] input_list inputs() const;
  /// Returns the scalars that still hold the poison, by their offsets, if `find_poison` is set.
  std::vector<std::size_t> launch(const kernel_file& file, input_list inputs, std::span<std::byte> into,
                                  bool find_poison = false) const;
  [[nodiscard]] std::vector<double> values_with(const array_part& part, input_list inputs) const;
  void add_sensitivity(const array_part& part, const std::vector<double>& expected, std::vector<double>& slack) const;
  void add_own_error(const std::vector<double>& expected, std::vector<double>& slack) const;

  workbench& bench_;
  kernel_file file_;
  std::size_t n_;
  std::size_t output_, output_bytes_;
  bool is_reference_;
};

}  // namespace clgauge
