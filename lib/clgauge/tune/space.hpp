// The variants of a kernel file that can run at one size.
#pragma once

#include <optional>
#include <vector>

#include "clgauge/base/variant.hpp"
#include "clgauge/spec/launch_plan.hpp"

namespace clgauge {

/// A variant's place in its space: for each dimension, the rank of its value.
using coordinates = std::vector<int>;

struct variant_space {
  std::vector<variant> variants;  ///< the plain one first, if it can run at this size
  std::vector<coordinates> places;
  std::optional<std::size_t> start;  ///< the variant nearest to the file's [start]

  /// A ceiling's size is no part of its place.
  [[nodiscard]] std::optional<std::size_t> find(std::optional<variant> wanted) const;
};

/// Those variants that meet the constraints and whose sizes work out. Throws input_error if there is none.
variant_space list_variants(const kernel_file& file, const device_facts& device, std::size_t n);

}  // namespace clgauge
