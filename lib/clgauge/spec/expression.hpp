// The expression language of kernel files: its syntax tree and parser. formula.hpp evaluates it.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clgauge {

struct syntax_node {
  enum class form { number, name, index, call };

  form kind = form::number;
  double number = 0;
  /// A variable, an array, a function or an operator. A chain such as a + b - c is one call of "+", whose subtracted
  /// terms are wrapped in a "-" of one operand.
  std::string name;
  std::vector<syntax_node> operands;
};

class expression {
 public:
  /// The number 0.
  expression() = default;
  /// `origin`, such as "saxpy.toml:12: expect", begins every error message. Throws input_error.
  explicit expression(std::string text, std::string origin = "expression");

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const syntax_node& root() const { return root_; }
  /// Every variable, array and function that it mentions; "[]" too if it indexes an array.
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }

  /// The terms of a chain of `junction`, which is "&&" or "||", each as 0 or 1 unless it is a chain itself. They have
  /// no text. Without such a chain, there is only this expression.
  [[nodiscard]] std::vector<expression> clauses(std::string_view junction) const;
  /// The nodes of its tree.
  [[nodiscard]] std::size_t size() const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string text_ = "0";
  std::string origin_;
  syntax_node root_;
  std::set<std::string> names_;
};

/// The name of the number that length(buffer) stands for.
std::string length_name(std::string_view buffer);

bool is_identifier(std::string_view text);

}  // namespace clgauge
