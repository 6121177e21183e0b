#include "clgauge/spec/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <utility>

#include "clgauge/base/text.hpp"

namespace clgauge::binding {
namespace {

class binder {
 public:
  binder(const expression& source, const scope& names, precision arithmetic, std::size_t capacity)
      : source_(source), names_(names), arithmetic_(arithmetic), capacity_(capacity) {}

  std::shared_ptr<node> bind_root() {
    const auto& root = source_.root();
    return arithmetic_.to_integer ? bind_whole(root, true) : bind(root, arithmetic_.roundoff > 0);
  }

 private:
  /// Whether floating arithmetic has a part in it. A quotient of whole numbers has not: floor(i / w) is how an integer
  /// division is written.
  [[nodiscard]] bool inexact(const syntax_node& syntax) const {
    const auto fractional = [](double value) { return value != std::trunc(value); };
    if (syntax.kind == syntax_node::form::number) return fractional(syntax.number);
    if (std::ranges::any_of(syntax.operands, [&](const syntax_node& operand) { return inexact(operand); })) return true;
    if (syntax.kind == syntax_node::form::call) {
      const auto function = std::ranges::find(math_functions(), syntax.name, &math_function::name);
      return function != math_functions().end() && function->result == math_function::whole::never &&
             syntax.name != "/";
    }
    if (variables_.contains(syntax.name)) return inexact_variables_.contains(syntax.name);
    if (names_.arrays.contains(syntax.name)) return is_floating(names_.arrays.at(syntax.name).type);
    return names_.numbers.contains(syntax.name) ? fractional(names_.numbers.at(syntax.name)) : syntax.name == "pi";
  }

  /// The operand of a step: a function with a whole result, a condition or an index.
  std::shared_ptr<node> bind_before_step(const syntax_node& syntax, bool bounded) {
    const bool outer = std::exchange(before_step_, true);
    auto bound = bind(syntax, bounded && inexact(syntax));
    before_step_ = outer;
    bound->integer_division = syntax.name == "/" && std::ranges::all_of(bound->operands, &node::whole);
    return bound;
  }

  /// An index or an integer result, whose fraction is dropped.
  std::shared_ptr<node> bind_whole(const syntax_node& syntax, bool bounded) {
    auto operand = bind_before_step(syntax, bounded);
    if (operand->whole || !bounded || !inexact(syntax)) return operand;
    auto made = fresh(true);
    made->kind = operation::function;
    made->function = &find_function("trunc");
    made->whole = true;
    made->operands = {std::move(operand)};
    return made;
  }

  std::shared_ptr<node> bind(const syntax_node& syntax, bool bounded) {
    if (syntax.kind == syntax_node::form::name && variables_.contains(syntax.name)) return variables_.at(syntax.name);
    if (const auto meaning = pixel_position(syntax)) return bind(meaning->root(), bounded);
    auto bound = fresh(bounded);
    switch (syntax.kind) {
      case syntax_node::form::number:
        make_constant(*bound, syntax.number);
        break;
      case syntax_node::form::name:
        bind_name(*bound, syntax.name);
        break;
      case syntax_node::form::index:
        bind_array(*bound, operation::indexed, syntax.name);
        bound->operands = {bind_whole(syntax.operands[0], bounded)};
        break;
      case syntax_node::form::call:
        bind_call(*bound, syntax);
    }
    return bound;
  }

  /// What channel, pixel_x and their like stand for in an image's own expressions.
  [[nodiscard]] std::optional<expression> pixel_position(const syntax_node& syntax) const {
    const auto& name = syntax.name;
    if (!names_.grid || syntax.kind != syntax_node::form::name || names_.arrays.contains(name) ||
        names_.numbers.contains(name))
      return std::nullopt;
    std::size_t step = names_.grid->channels;
    if (name == "channel") return expression(fmt::format("i % {}", step));
    for (std::size_t axis = 0; axis < names_.grid->extent.size(); step *= names_.grid->extent.at(axis++)) {
      if (name == std::string("pixel_") + "xyz"[axis])
        return expression(fmt::format("floor(i / {}) % {}", step, names_.grid->extent.at(axis)));
    }
    return std::nullopt;
  }

  [[nodiscard]] std::shared_ptr<node> fresh(bool bounded) const {
    auto made = std::make_shared<node>();
    made->bounded = bounded;
    made->before_step = before_step_;
    made->values.resize(capacity_);
    made->errors.resize(capacity_);
    return made;
  }

  void make_constant(node& made, double value) const {
    made.whole = value == std::trunc(value);
    std::ranges::fill(made.values, value);
    if (!made.bounded || !std::isfinite(value) || (made.whole && arithmetic_.to_integer)) return;
    int exponent = 0;
    const double in_last_places = std::frexp(value, &exponent) / std::exp2(std::floor(std::log2(arithmetic_.roundoff)));
    if (in_last_places != std::trunc(in_last_places))
      std::ranges::fill(made.errors, std::abs(value) * arithmetic_.roundoff);
  }

  void bind_name(node& made, const std::string& name) const {
    if (names_.arrays.contains(name)) return bind_array(made, operation::element, name);
    if (const auto found = names_.numbers.find(name); found != names_.numbers.end())
      return make_constant(made, found->second);
    if (name == "pi") return make_constant(made, std::numbers::pi);
    if (name == "INFINITY" || name == "NAN") return make_constant(made, name == "NAN" ? NAN : HUGE_VAL);
    if (const auto flag = sampler_constant(name)) return make_constant(made, *flag);
    if (name != "i") return bind_array(made, operation::element, name);
    made.kind = operation::position;
    made.whole = true;
  }

  void bind_array(node& made, operation kind, const std::string& name) const {
    const auto found = names_.arrays.find(name);
    if (found == names_.arrays.end()) {
      std::vector<std::string> known;
      for (const auto& entry : names_.arrays) known.push_back(entry.first);
      if (kind == operation::element) {
        for (const auto& entry : names_.numbers) known.push_back(entry.first);
      }
      source_.fail(fmt::format("unknown {} '{}'{}", kind == operation::element ? "name" : "input array", name,
                               suggestion(name, known)));
    }
    made.kind = kind;
    made.array = found->second;
    made.whole = !is_floating(made.array.type);
  }

  void require_arity(const syntax_node& call, std::size_t arity, std::string_view usage = "") const {
    if (call.operands.size() != arity)
      source_.fail(fmt::format("{} takes {} argument{}{}", call.name, arity, arity == 1 ? "" : "s", usage));
  }

  void bind_call(node& made, const syntax_node& call) {
    if (call.name == "sum" || call.name == "iterate") return bind_loop(made, call);
    if (call.name == "read_image") return bind_image(made, call);
    if (call.name == "random") {
      require_arity(call, 2, ": random(low, high)");
      if (!names_.seed) source_.fail("random() belongs in a fill");
      made.kind = operation::random;
      made.seed = mix(mix(*names_.seed + 1) + random_calls_++);
    } else if (call.name == "+" || call.name == "?") {
      made.kind = call.name == "+" ? operation::add : operation::select;
    } else {
      made.kind = operation::function;
      made.function = &find_function(call.name);
      require_arity(call, made.function->arity);
    }
    const auto result = made.function != nullptr ? made.function->result : math_function::whole::if_operands_are;
    bool whole_operands = made.kind != operation::random;
    for (const auto& operand : call.operands) {
      const bool condition = made.kind == operation::select && made.operands.empty();
      const bool step = condition || result == math_function::whole::always;
      // In an integer's expression, what has no floating part is integer arithmetic.
      made.operands.push_back(step ? bind_before_step(operand, made.bounded)
                                   : bind(operand, made.bounded && (!arithmetic_.to_integer || inexact(operand))));
      whole_operands = whole_operands && (condition || made.operands.back()->whole);
    }
    made.whole =
        result == math_function::whole::always || (result == math_function::whole::if_operands_are && whole_operands);
  }

  [[nodiscard]] const math_function& find_function(const std::string& name) const {
    std::vector<std::string> known{"sum", "iterate", "random", "read_image", "length"};
    for (const auto& function : math_functions()) {
      if (function.name == name) return function;
      if (is_identifier(function.name)) known.emplace_back(function.name);
    }
    source_.fail(fmt::format("unknown function '{}'{}", name, suggestion(name, known)));
  }

  /// Operands: the sampler, the channel and the coordinates.
  void bind_image(node& made, const syntax_node& call) {
    const auto image = names_.images.find(call.operands[0].name);
    if (call.operands.size() < 4 || call.operands.size() > 6 || image == names_.images.end())
      source_.fail("write read_image(image, sampler, channel, x, y), with an input image and one to three coordinates");
    bind_array(made, operation::image, image->first);
    made.grid = image->second;
    made.operands = {bind(call.operands[1], false), bind(call.operands[2], false)};
    for (const auto& coordinate : std::span(call.operands).subspan(3))
      made.operands.push_back(bind_before_step(coordinate, made.bounded));
  }

  /// Operands: the variable, two numbers, and the body.
  void bind_loop(node& made, const syntax_node& call) {
    const bool sum = call.name == "sum";
    require_arity(call, 4, sum ? ": sum(k, first, end, term)" : ": iterate(x, start, steps, next)");
    const auto& name = call.operands[0];
    if (name.kind != syntax_node::form::name || name.name == "i" || variables_.contains(name.name)) {
      source_.fail(fmt::format("the first argument of {} must be a new name, such as k", call.name));
    }
    made.kind = sum ? operation::sum : operation::iterate;
    const auto random_calls = random_calls_;
    const auto variable = fresh(made.bounded && !sum);
    made.operands = {variable, bind(call.operands[1], variable->bounded), bind(call.operands[2], false)};
    variable->kind = operation::variable;
    variable->whole = sum || (made.operands[1]->whole && !fractional_loops_.contains(&call));
    if (!sum && inexact(call)) inexact_variables_.insert(name.name);
    variables_[name.name] = variable;
    made.operands.push_back(bind(call.operands[3], made.bounded));
    variables_.erase(name.name);
    inexact_variables_.erase(name.name);
    made.whole = variable->whole && made.operands[3]->whole;
    if (sum || made.whole == variable->whole) return;
    // The variable starts whole and does not stay so, which the body was not bound for.
    fractional_loops_.insert(&call);
    random_calls_ = random_calls;
    bind_loop(made, call);
  }

  const expression& source_;
  const scope& names_;
  precision arithmetic_;
  std::size_t capacity_;
  std::map<std::string, std::shared_ptr<node>> variables_;
  std::set<std::string> inexact_variables_;
  std::set<const syntax_node*> fractional_loops_;
  bool before_step_ = false;
  std::uint64_t random_calls_ = 0;
};

}  // namespace

std::shared_ptr<node> resolve(const expression& source, const scope& names, precision arithmetic,
                              std::size_t capacity) {
  return binder(source, names, arithmetic, capacity).bind_root();
}

}  // namespace clgauge::binding
