// An expression whose names are resolved, as the nodes that formula.cpp runs.
#pragma once

#include <memory>
#include <vector>

#include "clgauge/spec/formula.hpp"
#include "clgauge/spec/functions.hpp"

namespace clgauge::binding {

enum class operation {
  constant,
  position,
  variable,
  element,
  indexed,
  image,
  function,
  add,
  select,
  random,
  sum,
  iterate
};

struct node {
  operation kind = operation::constant;
  std::vector<std::shared_ptr<node>> operands;
  /// A whole number, such as an index: the device has it exactly, unless it is too large for the floating type.
  bool whole = false;
  /// Whether anything reads `errors`. Indices and conditions are exact unless they come from floating values.
  bool bounded = false;
  /// It feeds a step, where an error that is really 0 must not be taken for more.
  bool before_step = false;
  /// A quotient of whole numbers that goes straight into a step, as in floor(i / w).
  bool integer_division = false;
  const math_function* function = nullptr;
  array_view array;
  pixel_grid grid;
  std::uint64_t seed = 0;
  std::vector<double> values, errors, scratch, more_scratch;
};

/// SplitMix64's output function: element i of a random array needs no other element.
inline std::uint64_t mix(std::uint64_t state) {
  state = (state ^ (state >> 30U)) * 0xBF58476D1CE4E5B9U;
  state = (state ^ (state >> 27U)) * 0x94D049BB133111EBU;
  return state ^ (state >> 31U);
}

/// Each node has room for `capacity` elements. Throws input_error for an unknown name or a wrong call.
std::shared_ptr<node> resolve(const expression& source, const scope& names, precision arithmetic, std::size_t capacity);

}  // namespace clgauge::binding
