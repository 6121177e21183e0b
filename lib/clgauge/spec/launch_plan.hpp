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
  bool cold = false;  ///< the run flushes the caches before each sample

  [[nodiscard]] number_table numbers() const;
};

/// By field, as `argument::value` is.
using field_values = std::vector<std::pair<std::string, std::vector<double>>>;

struct planned_argument {
  std::size_t count = 0;  ///< of a buffer's type
  std::size_t bytes = 0;
  std::optional<pixel_grid> grid;
  bool used = false;  ///< some launch gets it
  /// The buffer that its name stands for after all swaps.
  std::size_t result = 0;
};

/// What one launch gets for one of its parameters.
struct passed_argument {
  const argument* declared = nullptr;
  std::optional<std::size_t> buffer;
  /// For a part of a buffer, in bytes. For local memory, the second is its length in elements.
  std::size_t first = 0, length = 0;
  field_values value;
};

struct planned_launch {
  const launch_step* step = nullptr;
  std::vector<std::size_t> global, offset;
  std::vector<std::size_t> local;  ///< empty: the driver chooses
  std::vector<passed_argument> arguments;

  [[nodiscard]] std::size_t work_items() const;
  [[nodiscard]] std::size_t group_size() const;  ///< 1 if the driver chooses
};

/// It points into its kernel file, which must stay where it is.
struct launch_plan {
  variant chosen;
  number_table numbers;
  std::vector<planned_argument> arguments;
  std::vector<planned_launch> launches;  ///< with all loops unrolled
  double bytes = 0, flops = 0, ops = 0, accesses = 0;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(numbers.at("n")); }
};

/// A value's bytes in that layout. Fields that it does not name are 0. Throws input_error if it does not fit.
std::vector<std::byte> value_bytes(const argument& declared, const field_values& value, const record& layout);

/// Throws input_error if the sizes are not whole, or if the local size does not divide the global one.
launch_plan plan_launch(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen);

/// n, the device's facts, the variant's macros and local size, the lengths that come from files, and the file's
/// parameters.
number_table base_numbers(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen);

/// A positive whole number. Throws input_error.
std::size_t evaluate_count(const expression& source, const number_table& numbers);
std::vector<std::size_t> evaluate_shape(const shape& extents, const number_table& numbers);

}  // namespace clgauge
