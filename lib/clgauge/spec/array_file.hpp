// A buffer's stored values: NumPy's .npy or .npz, raw little-endian elements, or bytes from a C++ program.
#pragma once

#include <span>
#include <string>

#include "clgauge/spec/formula.hpp"
#include "clgauge/spec/kernel_file.hpp"
#include "clgauge/spec/npy.hpp"

namespace clgauge {

/// `text` with each {NAME} of these numbers replaced by its value.
std::string with_numbers(std::string text, const number_table& numbers);

class array_file {
 public:
  /// A reference's integers wrap into a narrower type, and its floats may overflow. An input's must fit.
  enum class role { input, reference };

  /// `buffer` must outlive it. Every member throws input_error, beginning with `origin`.
  array_file(array_source source, const argument& buffer, const number_table& numbers, std::string origin);

  /// In elements of the buffer's type.
  [[nodiscard]] std::size_t length() const;
  /// Unless it holds exactly that many.
  void require(std::size_t count) const;
  /// Changes whenever the file does.
  [[nodiscard]] std::string identity() const;
  /// Converts to the buffer's type and layout, in C order.
  void read(std::span<std::byte> into, role use) const;

 private:
  /// Runs a step, whose error gets the origin and the file's name.
  template <typename Step>
  auto naming_errors(Step step) const;
  void read_stored(std::size_t offset, std::span<std::byte> into) const;

  array_source source_;
  const argument& buffer_;
  std::string origin_;
  std::optional<npy_header> header_;
  std::size_t bytes_ = 0;  ///< of data
};

}  // namespace clgauge
