// Holds every element of an output to its reference. A mismatch throws wrong_result, saying how many elements are
// wrong, which is the first, and what the inputs are there.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "clgauge/base/check_report.hpp"
#include "clgauge/device/region.hpp"
#include "clgauge/spec/formula.hpp"
#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

/// The array that holds a list of expected values. It is no input, and no message shows it as one.
inline constexpr std::string_view listed_name = "clgauge_list";

struct output_array {
  std::string name;
  value_type type;
  const region& memory;
};

struct element_reference {
  const expression& formula;
  const scope& names;
  precision arithmetic;
  std::optional<tolerance> allowed;
  /// Called now and then from any thread, to show that a long reference is not a hang.
  std::function<void()> progress;
  /// If it is set, element i may be this far off, in place of the bound that the formula gives.
  std::function<double(std::size_t i, double expected)> bound;
  tolerance conversion;  ///< what storing an element adds to a default bound
};

/// Floating elements must be within their bound, or the same infinity or NaN. Integers must be equal, unless a
/// tolerance is set or a step could go either way. Throws input_error if a default bound would let zeros pass for most
/// of them.
check_report compare_elements(const output_array& output, const element_reference& reference);

/// Every element must have the same bits as in `expected`. `inputs` only serves the message.
check_report compare_bits(const output_array& output, std::span<const std::byte> expected,
                          const array_table& inputs = {});

/// "a = 0.5, b = 2": the arrays' elements at `index`.
std::string describe_inputs(const array_table& arrays, std::size_t index);

}  // namespace clgauge
