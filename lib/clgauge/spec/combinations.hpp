// The combinations of [tune] that meet a kernel file's rules. Each rule is tested as soon as its names have values, so
// what it excludes is never counted through.
#pragma once

#include <functional>

#include "clgauge/spec/launch_plan.hpp"

namespace clgauge {

/// For each macro, the index of its value. Last comes the local size: 0 for the file's own, and then [tune]'s list.
using combination = std::vector<int>;

/// Throws input_error if the local size does not work out.
variant variant_of(const kernel_file& file, const device_facts& device, std::size_t n, const combination& indices);

/// Of those that meet the constraints. Throws unsupported if there is none, and input_error for a mistake in a rule.
combination first_combination(const kernel_file& file, const device_facts& device, std::size_t n);

/// The variant of that first combination.
variant plain_variant(const kernel_file& file, const device_facts& device, std::size_t n);

/// The first combination, and then all others that meet the constraints and are worth trying. Throws as above, and
/// input_error if there are too many.
std::vector<combination> list_combinations(const kernel_file& file, const device_facts& device, std::size_t n);

}  // namespace clgauge
