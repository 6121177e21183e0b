// The typedefs and structs of an OpenCL C source, as far as its text shows them. It yields only names and nesting:
// types, lengths and offsets hang on macros and attributes, and are left to the compiler.
#pragma once

#include <string>
#include <vector>

namespace clgauge {

struct declared_type {
  std::string name;      ///< of the field; empty for the type itself, and for a struct without one
  std::size_t rank = 0;  ///< its array dimensions
  /// A conditional line of the preprocessor, which stands between the fields and is none.
  std::string directive;
  bool three_lanes = false;
  std::vector<declared_type> fields;  ///< none for an arithmetic type

  bool operator==(const declared_type&) const = default;
};

/// What the name may stand for: several things where the preprocessor chooses. A name that is not found is taken for an
/// arithmetic type. Throws input_error for a field that no host can fill.
std::vector<declared_type> declarations_of(const std::string& source, const std::string& name);

/// Whether the source has this word, or for "struct x" the last.
bool mentions_type(const std::string& source, const std::string& name);

}  // namespace clgauge
