// A kernel file worked out for one size and one variant: every expression that needs no data becomes a number.
#pragma once

#include <cstddef>
#include <vector>

#include "clgauge/base/variant.hpp"
#include "clgauge/spec/formula.hpp"
#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

/// What a kernel file's expressions may know about the device.
struct device_facts {
  bool gpu = false;
  bool slow = false;  ///< a simulator, or as slow as one
  std::size_t compute_units = 1;
  std::size_t beyond_cache = 0;  ///< the size in bytes of a buffer that the caches cannot help with
  std::size_t max_local = 256;

  [[nodiscard]] number_table numbers() const;
};

struct planned_argument {
  std::size_t elements = 0;  ///< scalars in a buffer; a float4 is four
  std::size_t bytes = 0;
  std::size_t width = 0;
  std::vector<std::byte> value;
};

struct launch_plan {
  variant chosen;
  number_table numbers;
  std::vector<std::size_t> global;
  std::vector<planned_argument> arguments;
  double bytes = 0, flops = 0, ops = 0, accesses = 0;

  [[nodiscard]] std::size_t work_items() const;
  [[nodiscard]] std::size_t group_size() const;  ///< 1 if the driver chooses
};

/// Each macro's first value, with the file's `local` or else the driver's choice.
variant plain_variant(const kernel_file& file, const device_facts& device, std::size_t n);

/// Throws input_error if the sizes are not whole, or if the local size does not divide the global one.
launch_plan plan_launch(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen);

/// n, the device's facts, the variant's macros and local size, and the file's parameters.
number_table base_numbers(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen);

/// A positive whole number. Throws input_error.
std::size_t evaluate_count(const expression& source, const number_table& numbers);
std::vector<std::size_t> evaluate_shape(const shape& extents, const number_table& numbers);

}  // namespace clgauge
