// A buffer as fills, references and checks see it: one array of one scalar type, or one for each field of a struct. The
// pixels of a normalised or a half image are floats, as they are to a kernel.
#pragma once

#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

class array_part {
 public:
  /// `owner` must outlive it.
  array_part(const argument& owner, const record::field* field);

  /// The buffer's own bytes are the array.
  [[nodiscard]] bool is_whole() const { return field_ == nullptr && stored_ == type.scalar; }
  [[nodiscard]] std::size_t bytes_in(std::size_t buffer_bytes) const;
  void extract(std::span<const std::byte> buffer, std::span<std::byte> into) const;
  void insert(std::span<const std::byte> values, std::span<std::byte> buffer) const;

  /// The last of `given` that is for this part.
  [[nodiscard]] const expression* among(const definitions& given) const;
  /// The roundings by which a kernel's reading of an element may be off.
  [[nodiscard]] double read_error() const { return scale_ > 1 ? 4 : 0; }
  /// How far a stored element may be from what the kernel wrote.
  [[nodiscard]] tolerance write_error() const;

  std::string name;  ///< "bodies.mass"
  value_type type;

 private:
  const record::field* field_;
  std::size_t stride_ = 0;
  scalar_type stored_;
  double scale_ = 1;  ///< the stored value of 1.0
};

std::vector<array_part> parts_of(const argument& buffer);

/// What an image's stored elements stand for at most; writing more gives this. 0 if it does not saturate.
double saturation_of(const argument& image);

}  // namespace clgauge
