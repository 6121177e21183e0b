// Turns the items of a NumPy array into the elements of a buffer.
#pragma once

#include "clgauge/spec/npy.hpp"

namespace clgauge {

class npy_conversion {
 public:
  /// A structured array goes into a struct by the names of the fields; in all other cases the scalars go in their
  /// order. Throws input_error if the fields differ.
  npy_conversion(const npy_header& from, const record& to);

  /// How many elements the items make, which need not be whole.
  [[nodiscard]] double elements() const;
  /// With `exact`, throws input_error for a value that the type cannot hold. Otherwise only for a fraction in an
  /// integer.
  void run(std::vector<std::byte> data, std::span<std::byte> into, bool exact) const;
  /// The bytes need no change at all.
  [[nodiscard]] bool is_identity() const;

 private:
  struct slot {
    std::size_t offset;
    scalar_type type;
    bool big_endian = false;
  };

  void match_by_name(const record& to);

  const npy_header& header_;
  std::size_t element_size_;
  std::vector<slot> from_, to_;  ///< the scalars of an item and of an element
};

}  // namespace clgauge
