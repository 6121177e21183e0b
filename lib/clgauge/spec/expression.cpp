#include "clgauge/spec/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <memory>
#include <ranges>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_length = 4096;
constexpr int max_depth = 100;

struct binary_operator {
  std::string_view symbol;
  int precedence;
};

// C's precedences. A symbol comes before any other that it begins with.
constexpr auto binary_operators = std::to_array<binary_operator>({{"||", 1},
                                                                  {"&&", 2},
                                                                  {"|", 3},
                                                                  {"&", 4},
                                                                  {"==", 5},
                                                                  {"!=", 5},
                                                                  {"<<", 7},
                                                                  {">>", 7},
                                                                  {"<=", 6},
                                                                  {">=", 6},
                                                                  {"<", 6},
                                                                  {">", 6},
                                                                  {"+", 8},
                                                                  {"-", 8},
                                                                  {"*", 9},
                                                                  {"/", 9},
                                                                  {"%", 9}});

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

template <typename... Operands>
syntax_node call(std::string_view name, Operands... operands) {
  syntax_node node{syntax_node::form::call, 0, std::string(name), {}};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

class parser {
 public:
  explicit parser(const expression& source) : source_(source), rest_(source.text()) {}

  syntax_node whole() {
    auto root = conditional(0);
    if (peek() != '\0' || !rest_.empty()) unexpected("an operator");
    return root;
  }

 private:
  syntax_node conditional(int depth) {
    auto condition = binary(1, depth);
    if (!accept("?")) return condition;
    auto yes = conditional(depth + 1);
    require(":");
    return call("?", std::move(condition), std::move(yes), conditional(depth + 1));
  }

  syntax_node binary(int lowest_precedence, int depth) {
    auto left = unary(depth);
    for (;;) {
      peek();
      if (rest_.starts_with('^') || rest_.starts_with("**"))
        source_.fail("write a power as pow(a, b), and an exclusive or as xor(a, b)");
      const auto* found =
          std::ranges::find_if(binary_operators, [&](const auto& known) { return rest_.starts_with(known.symbol); });
      if (found == binary_operators.end() || found->precedence < lowest_precedence) return left;
      require(found->symbol);
      auto right = binary(found->precedence + 1, depth + 1);
      if (found->symbol == "+" || found->symbol == "-") {
        if (left.name != "+") left = call("+", std::move(left));
        left.operands.push_back(found->symbol == "-" ? call("-", std::move(right)) : std::move(right));
      } else {
        left = call(found->symbol, std::move(left), std::move(right));
        ++depth;
      }
    }
  }

  syntax_node unary(int depth) {
    if (depth > max_depth)
      source_.fail(fmt::format("the expression nests deeper than the limit of {} levels", max_depth));
    if (accept("+")) return unary(depth + 1);
    for (const auto* sign : {"-", "!"}) {
      if (accept(sign)) return call(sign, unary(depth + 1));
    }
    if (accept("(")) {
      auto inner = conditional(depth + 1);
      require(")");
      return inner;
    }
    if (is_digit(peek()) || peek() == '.') return number();
    if (!is_word_letter(peek())) unexpected("a number, a name or '('");
    return named(depth);
  }

  syntax_node number() {
    syntax_node node;
    const bool hexadecimal = rest_.starts_with("0x");
    const auto* first = std::to_address(rest_.begin());
    const auto* end = std::to_address(rest_.end());
    std::uint64_t whole = 0;
    const auto [stop, error] =
        hexadecimal ? std::from_chars(first + 2, end, whole, 16) : std::from_chars(first, end, node.number);
    if (error != std::errc()) unexpected("a number that a double can hold");
    if (hexadecimal) node.number = static_cast<double>(whole);
    rest_ = {stop, end};
    // The suffixes of constants that are pasted from a kernel.
    if (rest_.starts_with('f') || rest_.starts_with('u')) rest_.remove_prefix(1);
    return node;
  }

  syntax_node named(int depth) {
    syntax_node node{
        syntax_node::form::name, 0, std::string(rest_.begin(), std::ranges::find_if_not(rest_, is_word_letter)), {}};
    rest_.remove_prefix(node.name.size());
    node.name += fields();
    if (accept("[")) {
      node.kind = syntax_node::form::index;
      node.operands.push_back(conditional(depth + 1));
      require("]");
      node.name += fields();
    } else if (accept("(")) {
      node.kind = syntax_node::form::call;
      do {
        node.operands.push_back(conditional(depth + 1));
      } while (accept(","));
      require(")");
    }
    if (node.kind == syntax_node::form::call && node.name == "length") {
      if (node.operands.size() != 1 || node.operands[0].kind != syntax_node::form::name)
        source_.fail("length takes a buffer's name");
      return {syntax_node::form::name, 0, length_name(node.operands[0].name), {}};
    }
    return node;
  }

  /// ".position.x"
  std::string fields() {
    std::string path;
    while (rest_.size() > 1 && rest_[0] == '.' && is_word_letter(rest_[1]) && !is_digit(rest_[1])) {
      const auto* end = std::find_if_not(rest_.begin() + 1, rest_.end(), is_word_letter);
      path.append(rest_.begin(), end);
      rest_ = {end, rest_.end()};
    }
    return path;
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool accept(std::string_view symbol) {
    peek();
    const bool found = rest_.starts_with(symbol);
    if (found) rest_.remove_prefix(symbol.size());
    return found;
  }

  void require(std::string_view symbol) {
    if (!accept(symbol)) unexpected(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    source_.fail(rest_.empty() ? fmt::format("expected {} at the end of \"{}\"", wanted, source_.text())
                               : fmt::format("expected {} before \"{}\"", wanted, rest_.substr(0, 40)));
  }

  const expression& source_;
  std::string_view rest_;
};

void collect_names(const syntax_node& node, std::set<std::string>& names) {
  if (!node.name.empty() && is_word_letter(node.name.front())) names.insert(node.name);
  if (node.kind == syntax_node::form::index) names.insert("[]");
  for (const auto& operand : node.operands) collect_names(operand, names);
}

void collect_clauses(const syntax_node& node, std::string_view junction, std::vector<syntax_node>& clauses) {
  if (node.name == junction) {
    for (const auto& operand : node.operands) collect_clauses(operand, junction, clauses);
  } else {
    clauses.push_back(node.name == "&&" || node.name == "||" ? node : call("!", call("!", node)));
  }
}

std::size_t nodes_in(const syntax_node& node) {
  return std::ranges::fold_left(node.operands | std::views::transform(nodes_in), 1UZ, std::plus());
}

}  // namespace

expression::expression(std::string text, std::string origin) : text_(std::move(text)), origin_(std::move(origin)) {
  if (text_.size() > max_length)
    fail(fmt::format("the expression is longer than the limit of {} characters", max_length));
  root_ = parser(*this).whole();
  collect_names(root_, names_);
}

std::vector<expression> expression::clauses(std::string_view junction) const {
  if (root_.name != junction) return {*this};
  std::vector<syntax_node> roots;
  collect_clauses(root_, junction, roots);
  std::vector<expression> all(roots.size());
  for (auto&& [clause, root] : std::views::zip(all, roots)) {
    clause.text_.clear();
    clause.origin_ = origin_;
    clause.root_ = std::move(root);
    collect_names(clause.root_, clause.names_);
  }
  return all;
}

std::size_t expression::size() const { return nodes_in(root_); }

void expression::fail(std::string_view problem) const { throw input_error(fmt::format("{}: {}", origin_, problem)); }

std::string length_name(std::string_view buffer) { return fmt::format("length({})", buffer); }

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_word_letter);
}

}  // namespace clgauge
