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
};

/// Floating elements must be finite and within their bound. Integers must be equal, unless a tolerance is set.
check_report compare_elements(const output_array& output, const element_reference& reference);

/// Every element must have the same bits as in `expected`. `inputs` only serves the message.
check_report compare_bits(const output_array& output, std::span<const std::byte> expected,
                          const array_table& inputs = {});

/// For a reference that is only a list of values. Unless `allowed` is set, integers must be equal, and floating
/// elements within 256 roundings (8 for half) of their own size plus the mean size. `origin` names the list.
check_report compare_listed(const output_array& output, std::span<const std::byte> expected,
                            std::optional<tolerance> allowed, const std::string& origin, array_table inputs = {});

/// "a = 0.5, b = 2": the arrays' elements at `index`.
std::string describe_inputs(const array_table& arrays, std::size_t index);

}  // namespace clgauge
