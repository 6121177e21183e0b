// Regular expressions over row names.
#pragma once

#include <functional>
#include <regex>
#include <string>

namespace clgauge {

/// Throws input_error.
std::regex row_pattern(const std::string& text);

/// A --filter. As in Google Benchmark, "all" is no filter and a leading "-" turns it round.
class row_filter {
 public:
  explicit row_filter(const std::string& text)
      : unwanted_(text.starts_with('-')), pattern_(row_pattern(text == "all" ? "" : text.substr(unwanted_ ? 1 : 0))) {}

  [[nodiscard]] bool passes(const std::string& name) const { return std::regex_search(name, pattern_) != unwanted_; }

  /// Removes the rows that do not pass. `name_of` gives a row's name.
  template <typename Rows, typename Name>
  void apply(Rows& rows, Name name_of) const {
    std::erase_if(rows, [&](const auto& row) { return !passes(std::invoke(name_of, row)); });
  }

 private:
  bool unwanted_;
  std::regex pattern_;
};

}  // namespace clgauge
