// Typed access to TOML values. Every error names the file, the line and the key.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clgauge/spec/expression.hpp"
#include "clgauge/spec/source.hpp"

namespace clgauge {

class toml_value {
 public:
  /// The top table of a file. Throws input_error, as does every other member.
  static toml_value parse(const source_path& file);

  [[nodiscard]] const std::string& key() const { return key_; }
  /// "saxpy.toml:12"
  [[nodiscard]] std::string line() const;
  /// "saxpy.toml:12: expect"
  [[nodiscard]] std::string origin() const;
  [[noreturn]] void fail(std::string_view problem) const;

  [[nodiscard]] bool is_table() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_empty_list() const;
  [[nodiscard]] std::string text() const;
  /// A string as it is, or a number in digits.
  [[nodiscard]] std::string text_or_number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  /// A count of elements, written as 1024 or "1K".
  [[nodiscard]] std::size_t size() const;
  /// A number or a string.
  [[nodiscard]] expression formula() const;
  /// The file that this value stands in.
  [[nodiscard]] const source_path& home() const;
  /// An existing file, named relative to the one that this value stands in.
  [[nodiscard]] source_path file() const;
  /// The items of a list, which may not be empty. Any other value is a list of one.
  [[nodiscard]] std::vector<toml_value> items() const;

  /// A table's values, in the file's order.
  [[nodiscard]] std::vector<toml_value> entries() const;
  [[nodiscard]] std::optional<toml_value> find(std::string_view key) const;
  /// `example` is the line to add if the key is missing.
  [[nodiscard]] toml_value at(std::string_view key, std::string_view example) const;
  void allow_only(std::initializer_list<std::string_view> keys) const;
  /// This table, with `base` supplying the keys that it lacks.
  [[nodiscard]] toml_value over(const toml_value& base) const;

 private:
  struct layer;

  toml_value(std::vector<std::shared_ptr<const layer>> layers, std::string key);

  std::vector<std::shared_ptr<const layer>> layers_;  ///< the first wins; only tables have more than one
  std::string key_;
};

}  // namespace clgauge
