// Computes an input array from its expression.
#pragma once

#include <span>
#include <string>

#include "clgauge/spec/formula.hpp"

namespace clgauge {

/// Throws input_error if an element is not finite.
void fill_array(const expression& source, const scope& names, scalar_type type, std::span<std::byte> into);

/// The expression with the values of the numbers in it. Equal signatures over equal arrays give equal values.
std::string signature(const expression& source, const number_table& numbers);

}  // namespace clgauge
