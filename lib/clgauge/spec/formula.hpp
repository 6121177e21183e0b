// Evaluates an expression in double, a block of elements at a time. Beside each value it computes how far a device
// that keeps to the OpenCL specification may be from it, by carrying each operation's error through the expression.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "clgauge/spec/expression.hpp"
#include "clgauge/spec/image_read.hpp"
#include "clgauge/spec/precision.hpp"

namespace clgauge {

using number_table = std::map<std::string, double>;

/// What the names in an expression stand for. An array hides a number of the same name.
struct scope {
  const number_table& numbers;
  array_table arrays;
  /// Allows random(); its values depend only on this and on i.
  std::optional<std::uint64_t> seed;
  std::map<std::string, pixel_grid> images;  ///< those of the arrays that read_image() takes
  std::optional<pixel_grid> grid;            ///< of the image whose elements i counts
};

class formula {
 public:
  static constexpr std::size_t block_size = 512;

  struct block {
    std::size_t first;
    std::span<const double> values;
    std::span<const double> errors;
  };

  /// Binds the names, `i` among them. `source` and the arrays must outlive the formula. Throws input_error.
  formula(const expression& source, const scope& names, precision arithmetic = {}, std::size_t capacity = block_size);
  formula(const formula&) = delete;
  formula& operator=(const formula&) = delete;
  ~formula();

  /// Elements `first` to `first + count`, valid until the next call. An index outside its array gives `outside_array`.
  /// Where a step such as floor could go either way, the value lies midway and the error reaches both sides.
  block evaluate(std::size_t first, std::size_t count);

 private:
  class machine;
  std::unique_ptr<machine> machine_;
};

/// A stretch of elements, evaluated block by block.
class slice {
 public:
  slice(formula& source, std::size_t first, std::size_t end) : source_(source), next_(first), end_(end) {}

  std::optional<formula::block> next();

 private:
  formula& source_;
  std::size_t next_;
  std::size_t end_;
};

/// Shares `count` elements from `first` on out among all cores, and calls `visit` from those threads.
void for_each_slice(const expression& source, const scope& names, precision arithmetic, std::size_t first,
                    std::size_t count, const std::function<void(slice&)>& visit);

/// The finite value of an expression without i or arrays. Throws input_error.
double evaluate(const expression& source, const number_table& numbers);

}  // namespace clgauge
