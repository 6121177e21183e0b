// The variants of a kernel file at one size. There may be millions, so each is made only when it is asked for.
#pragma once

#include <optional>
#include <vector>

#include "clgauge/base/variant.hpp"
#include "clgauge/spec/combinations.hpp"

namespace clgauge {

/// A variant's place in its space: for each dimension, the rank of its value.
using coordinates = std::vector<int>;

class variant_space {
 public:
  /// The plain variant comes first, if it can run. `file` must outlive the space. Throws as list_combinations does, and
  /// input_error if no variant's sizes work out.
  variant_space(const kernel_file& file, const device_facts& device, std::size_t n);

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  [[nodiscard]] const std::vector<coordinates>& places() const { return places_; }
  /// The variant nearest to the file's [start].
  [[nodiscard]] std::optional<std::size_t> start() const { return start_; }

  /// Whether its sizes work out. Only a large space has points for which they do not.
  [[nodiscard]] bool fits(std::size_t point) const { return all_fit_ || obstacle(point).empty(); }
  /// Of a point that fits.
  [[nodiscard]] variant at(std::size_t point) const;
  /// A ceiling's size is no part of its place.
  [[nodiscard]] std::optional<std::size_t> find(std::optional<variant> wanted) const;

 private:
  [[nodiscard]] const macro_value& value_at(std::size_t point, std::size_t dimension) const;
  [[nodiscard]] std::string obstacle(std::size_t point) const;
  void drop_misfits();
  [[nodiscard]] std::size_t nearest_to_start() const;

  const kernel_file& file_;
  device_facts device_;
  std::size_t n_;
  std::vector<std::vector<int>> by_rank_;  ///< for each macro, the indices of its values from small to large
  std::vector<coordinates> places_;
  /// The points in the order of their places, made at the first `find`.
  mutable std::vector<std::size_t> sorted_;
  bool all_fit_ = false;
  std::optional<std::size_t> start_;
};

}  // namespace clgauge
