#include "clgauge/spec/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "clgauge/base/parallel.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/base/vectorised.hpp"
#include "clgauge/spec/binding.hpp"

namespace clgauge {
namespace {

constexpr double max_repeats = 0x1p32;

using binding::mix;
using binding::node;
using binding::operation;

}  // namespace

class formula::machine {
 public:
  machine(const expression& source, const scope& names, precision arithmetic, std::size_t capacity)
      : source_(source), arithmetic_(arithmetic), root_(binding::resolve(source, names, arithmetic, capacity)) {}

  block evaluate(std::size_t first, std::size_t count) {
    first_ = first;
    count_ = count;
    run(*root_);
    return {first, {root_->values.data(), count}, {root_->errors.data(), count}};
  }

 private:
  /// target[k] = rule(k) over the block.
  template <typename Rule>
  void set(std::vector<double>& target, Rule rule) const {
    vectorised([rule, out = target.data(), count = static_cast<int>(count_)] {
      const auto own = rule;
      for (int k = 0; k < count; ++k) out[k] = own(k, out[k]);
    });
  }

  void run(node& it) {
    const auto ready = it.kind == operation::sum || it.kind == operation::iterate ? 3 : it.operands.size();
    for (std::size_t operand = 0; operand < ready; ++operand) run(*it.operands[operand]);
    switch (it.kind) {
      case operation::constant:
      case operation::variable:
        return;
      case operation::position:
        set(it.values, [first = static_cast<double>(first_)](int k, double) { return first + k; });
        break;
      case operation::element:
      case operation::indexed:
        read_array(it);
        break;
      case operation::image:
        sample(it);
        break;
      case operation::function:
        apply(it);
        break;
      case operation::add:
        add(it);
        break;
      case operation::select:
        select(it);
        break;
      case operation::random:
        draw(it);
        break;
      case operation::sum:
        sum(it);
        break;
      case operation::iterate:
        iterate(it);
    }
    if (it.bounded && it.whole && !arithmetic_.to_integer) bound_whole(it);
  }

  /// The rounding of the node's own operation.
  [[nodiscard]] precision rounding_of(const node& it) const {
    return it.whole && arithmetic_.to_integer ? precision{} : arithmetic_;
  }

  [[nodiscard]] bool has_errors(const node& it) const {
    return vectorised([errors = it.errors.data(), count = count_] {
      return std::count_if(errors, errors + count, [](double error) { return error != 0; }) > 0;
    });
  }

  static bool has_exact_operands(const node& it, std::size_t k) {
    return std::ranges::all_of(it.operands, [k](const auto& operand) { return operand->errors[k] == 0; });
  }

  /// Makes element k reach from the least to the greatest of these values, leaving out those that are not numbers.
  static void reach_over(node& it, std::size_t k, std::initializer_list<double> ends) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const double end : ends) {
      low = std::fmin(low, end);
      high = std::fmax(high, end);
    }
    if (!std::isfinite(high - low)) return;
    it.values[k] = std::midpoint(low, high);
    it.errors[k] = high - it.values[k];
  }

  /// Element k's size if it is exactly a whole number, or else infinity.
  static double whole_size(const node& it, std::size_t k) {
    return it.errors[k] == 0 && it.values[k] == std::trunc(it.values[k]) ? std::abs(it.values[k]) : HUGE_VAL;
  }

  /// Whether the type has every whole number up to that size, so that they add up exactly in any order.
  [[nodiscard]] bool counts_to(double size) const { return size * arithmetic_.roundoff <= 1; }

  /// Whether an operation that the specification rounds correctly has nothing to round in element k.
  [[nodiscard]] bool needs_no_rounding(const node& it, std::size_t k) const {
    const double z = it.values[k];
    double sizes = 0;
    for (const auto& operand : it.operands) sizes += whole_size(*operand, k);
    if (counts_to(std::max(sizes, std::abs(z)))) return true;
    return it.operands.size() <= 2 && arithmetic_.type != scalar_type::f64 && static_cast<float>(z) == z &&
           (arithmetic_.type == scalar_type::f32 || converted(z, arithmetic_.type) == z) &&
           (z == 0 || std::abs(z) >= arithmetic_.smallest);
  }

  /// An infinity or a NaN has no error. Before a step, nor has what comes unrounded from exact operands.
  void drop_false_errors(node& it, bool correctly_rounded) const {
    set(it.errors, [z = it.values.data()](int k, double error) { return std::abs(z[k]) <= DBL_MAX ? error : 0; });
    if (!it.before_step || !(correctly_rounded || it.integer_division)) return;
    for (std::size_t k = 0; k < count_; ++k) {
      if (has_exact_operands(it, k) && (it.integer_division || needs_no_rounding(it, k))) it.errors[k] = 0;
    }
  }

  /// Integer arithmetic is exact, but a kernel may just as well have done it in its floating type.
  void bound_whole(node& it) const {
    const bool inherits =
        it.kind == operation::add || it.kind == operation::select || it.kind == operation::sum ||
        (it.function != nullptr && it.function->result != math_function::whole::always && it.function->name != "%");
    // The error of a large whole number is no reason to doubt its remainder.
    const bool keeps = it.function == nullptr || it.function->name != "%";
    const double roundoff = arithmetic_.roundoff;
    const double* values = it.values.data();
    set(it.errors, [&](int k, double error) {
      const double size = std::abs(values[k]);
      const double own = size * roundoff > 1 && size <= DBL_MAX ? size * roundoff : 0;
      if (it.kind == operation::position) return own;
      if (!inherits) return own + (keeps || counts_to(std::abs(it.operands[0]->values[k])) ? error : 0);
      return counts_to(size) && has_exact_operands(it, static_cast<std::size_t>(k)) ? 0 : error;
    });
  }

  void read_array(node& it) const {
    if (it.kind == operation::indexed) {
      gather(it.array, {it.operands[0]->values.data(), count_}, it.values);
    } else {
      const auto present = std::min(count_, it.array.size() - std::min(first_, it.array.size()));
      load(it.array, first_, {it.values.data(), present});
      std::ranges::fill(std::span(it.values).subspan(present), outside_array);
    }
    if (!it.bounded) return;
    // A wider input is rounded on its way into the arithmetic, and a subnormal one may be flushed.
    const auto own = precision::of(it.array.type).roundoff;
    const double rounding = (own * 4 < arithmetic_.roundoff ? arithmetic_.roundoff : 0) + own * it.array.read_error;
    const double smallest = is_floating(it.array.type) ? arithmetic_.smallest : 0;
    set(it.errors, [=, x = it.values.data()](int k, double) {
      return std::abs(x[k]) <= DBL_MAX ? std::abs(x[k]) * (std::abs(x[k]) < smallest ? 1 : rounding) : 0;
    });
    if (it.kind == operation::indexed && it.operands[0]->bounded) reach_over_neighbours(it);
  }

  void sample(node& it) const {
    std::vector<bounded_value> place(it.operands.size() - 2);
    for (std::size_t k = 0; k < count_; ++k) {
      const auto sampler = sampler_state::of(it.operands[0]->values[k]);
      const double channel = it.operands[1]->values[k];
      if (!sampler) source_.fail(sampler_advice);
      if (!(channel >= 0 && channel < static_cast<double>(it.grid.channels)))
        source_.fail(fmt::format("the image has no channel {}", channel));
      for (std::size_t axis = 0; axis < place.size(); ++axis)
        place[axis] = {it.operands[axis + 2]->values[k], it.operands[axis + 2]->errors[k]};
      const auto read = read_image(it.array, it.grid, *sampler, static_cast<std::size_t>(channel), place);
      it.values[k] = read.value;
      it.errors[k] = it.bounded && std::isfinite(read.error) ? read.error : 0;
    }
  }

  /// Where the index could go either way, so could the element.
  void reach_over_neighbours(node& it) const {
    const auto& index = *it.operands[0];
    for (std::size_t k = 0; k < count_; ++k) {
      if (index.errors[k] == 0) continue;
      const std::array ends{index.values[k] - index.errors[k], index.values[k] + index.errors[k]};
      std::array<double, 2> found{};
      gather(it.array, ends, found);
      reach_over(it, k, {found[0], found[1], it.values[k] - it.errors[k], it.values[k] + it.errors[k]});
    }
  }

  /// A function with a whole result, at each corner of its operands' intervals.
  void step(node& it) const {
    const auto &x = *it.operands.front(), &y = *it.operands.back();
    std::ranges::fill(it.errors, 0);
    if (!has_errors(x) && !has_errors(y)) return;
    const auto room = it.values.size();
    it.scratch.resize(4 * room);
    it.more_scratch.resize(2 * room);
    double *left = it.more_scratch.data(), *right = left + room, *corners = it.scratch.data();
    for (std::size_t corner = 0; corner < 4; ++corner) {
      for (std::size_t k = 0; k < count_; ++k) {
        left[k] = x.values[k] + (corner % 2 == 0 ? -x.errors[k] : x.errors[k]);
        right[k] = y.values[k] + (corner < 2 ? -y.errors[k] : y.errors[k]);
      }
      it.function->apply(left, right, corners + corner * room, count_);
    }
    const bool equality = it.function->name == "==" || it.function->name == "!=";
    for (std::size_t k = 0; k < count_; ++k) {
      const double reach = x.errors[k] + y.errors[k];
      const auto at = [&](std::size_t corner) { return corners[corner * room + k]; };
      if (equality && reach > 0 && std::abs(x.values[k] - y.values[k]) <= reach) {
        reach_over(it, k, {0, 1});
      } else if (at(0) != at(3) || at(1) != at(2) || at(0) != at(1) || at(0) != it.values[k]) {
        reach_over(it, k, {at(0), at(1), at(2), at(3)});
      }
    }
  }

  void apply(node& it) const {
    const auto& x = *it.operands.front();
    const auto& y = *it.operands.back();
    it.function->apply(x.values.data(), y.values.data(), it.values.data(), count_);
    if (!it.bounded) return;
    if (it.function->result == math_function::whole::always) return step(it);
    const double own = it.function->ulps.of(arithmetic_.type) * 2 * rounding_of(it).roundoff;
    const double flushed = own > 0 ? arithmetic_.smallest : 0;
    set(it.errors, [=, z = it.values.data()](int k, double) { return own * std::abs(z[k]) + flushed; });
    if (it.function->name == "*") {
      set(it.errors, [a = x.values.data(), b = y.values.data(), da = x.errors.data(), db = y.errors.data(), own](
                         int k, double error) {
        return error + (std::abs(a[k]) * db[k] + (std::abs(b[k]) + db[k]) * da[k]) * (1 + own);
      });
    } else {
      for (const auto& operand : it.operands) spread(it, *operand);
    }
    drop_false_errors(it, it.function->name == "*" || it.function->name == "float");
  }

  /// Adds what the function makes of one operand's error, by evaluating it at both ends of that error.
  void spread(node& it, const node& moved) const {
    it.scratch.resize(it.values.size());
    if (!has_errors(moved)) return;
    const auto input = [&](const node& operand) {
      return &operand == &moved ? it.scratch.data() : operand.values.data();
    };
    it.more_scratch.assign(it.values.size(), 0);
    for (const double side : {-1.0, 1.0}) {
      set(it.scratch, [&](int k, double) { return moved.values[k] + side * moved.errors[k]; });
      it.function->apply(input(*it.operands.front()), input(*it.operands.back()), it.scratch.data(), count_);
      set(it.more_scratch,
          [&](int k, double worst) { return std::max(worst, std::abs(it.scratch[k] - it.values[k])); });
    }
    set(it.errors, [&](int k, double error) { return error + it.more_scratch[k]; });
  }

  /// Whatever the order of the additions, no partial sum is larger than the sum of the terms' sizes.
  void add(node& it) const {
    const auto additions = static_cast<double>(it.operands.size() - 1);
    const double rounding = additions * rounding_of(it).roundoff;
    std::ranges::fill(it.values, 0);
    if (it.bounded) std::ranges::fill(it.errors, additions * rounding_of(it).smallest);
    for (const auto& term : it.operands) {
      set(it.values, [x = term->values.data()](int k, double total) { return total + x[k]; });
      if (!it.bounded) continue;
      set(it.errors, [x = term->values.data(), dx = term->errors.data(), rounding](int k, double error) {
        return error + dx[k] + rounding * (std::abs(x[k]) + dx[k]);
      });
    }
    if (it.bounded) drop_false_errors(it, true);
  }

  void select(node& it) const {
    const auto &condition = *it.operands[0], &yes = *it.operands[1], &no = *it.operands[2];
    const auto pick = [&](std::vector<double> node::* field) {
      set(it.*field,
          [test = condition.values.data(), first = (yes.*field).data(), second = (no.*field).data()](int k, double) {
            return is_outside_array(test[k]) ? test[k] : (test[k] != 0 ? first[k] : second[k]);
          });
    };
    pick(&node::values);
    if (!it.bounded) return;
    pick(&node::errors);
    for (std::size_t k = 0; k < count_ && condition.bounded; ++k) {
      if (condition.errors[k] == 0 || std::abs(condition.values[k]) > condition.errors[k]) continue;
      reach_over(it, k,
                 {yes.values[k] - yes.errors[k], yes.values[k] + yes.errors[k], no.values[k] - no.errors[k],
                  no.values[k] + no.errors[k]});
    }
  }

  void draw(node& it) const {
    set(it.values, [low = it.operands[0]->values.data(), high = it.operands[1]->values.data(), seed = it.seed,
                    first = first_](int k, double) {
      const auto bits =
          static_cast<std::int64_t>(mix(seed + (first + static_cast<std::size_t>(k)) * 0x9E3779B97F4A7C15U) >> 11U);
      return low[k] + (high[k] - low[k]) * (static_cast<double>(bits) * 0x1p-53);
    });
  }

  /// The most repeats that any element of the block needs. `it.scratch` holds each element's own number.
  [[nodiscard]] std::size_t most_repeats(const node& it) const {
    double most = 0;
    for (const double repeats : std::span(it.scratch).first(count_)) most = std::max(most, repeats);
    if (most > max_repeats) source_.fail("a sum or an iteration is longer than the limit of 2^32 steps");
    return static_cast<std::size_t>(std::ceil(most));
  }

  void sum(node& it) {
    it.scratch.resize(it.values.size());
    const double* begin = it.operands[1]->values.data();
    const double* terms = it.scratch.data();
    auto& term = *it.operands[3];
    set(it.scratch, [=, end = it.operands[2]->values.data()](int k, double) { return end[k] - begin[k]; });
    const auto repeats = most_repeats(it);
    if (it.bounded && !it.whole) require_meaningful_sum(source_, static_cast<double>(repeats), arithmetic_);
    set(it.values, [=](int k, double) { return terms[k] * 0; });
    std::ranges::fill(it.errors, 0);
    auto& sizes = it.more_scratch;
    sizes.assign(it.bounded && it.before_step ? count_ : 0, 0);
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      const auto step = static_cast<double>(repeat);
      set(it.operands[0]->values, [=](int k, double) { return begin[k] + step; });
      run(term);
      set(it.values, [=, x = term.values.data()](int k, double total) { return total + (step < terms[k] ? x[k] : 0); });
      if (!it.bounded) continue;
      set(it.errors, [=, x = term.values.data(), dx = term.errors.data(), roundoff = rounding_of(it).roundoff](
                         int k, double error) {
        return error + (step < terms[k] ? dx[k] + terms[k] * roundoff * std::abs(x[k]) : 0);
      });
      for (std::size_t k = 0; k < sizes.size(); ++k) sizes[k] += step < terms[k] ? whole_size(term, k) : 0;
    }
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (counts_to(sizes[k])) it.errors[k] = 0;
    }
  }

  void iterate(node& it) {
    auto& state = *it.operands[0];
    auto& next = *it.operands[3];
    it.scratch = it.operands[2]->values;
    state.values = it.operands[1]->values;
    state.errors = it.operands[1]->errors;
    for (std::size_t repeat = 0, repeats = most_repeats(it); repeat < repeats; ++repeat) {
      run(next);
      for (std::size_t k = 0; k < count_; ++k) {
        if (static_cast<double>(repeat) >= it.scratch[k]) continue;
        state.values[k] = next.values[k];
        state.errors[k] = next.errors[k];
      }
    }
    it.values = state.values;
    it.errors = state.errors;
  }

  const expression& source_;
  precision arithmetic_;
  std::shared_ptr<node> root_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
};

formula::formula(const expression& source, const scope& names, precision arithmetic, std::size_t capacity)
    : machine_(std::make_unique<machine>(source, names, arithmetic, capacity)) {}

formula::~formula() = default;

formula::block formula::evaluate(std::size_t first, std::size_t count) { return machine_->evaluate(first, count); }

void for_each_slice(const expression& source, const scope& names, precision arithmetic, std::size_t first,
                    std::size_t count, const std::function<void(slice&)>& visit) {
  // An element with a loop in it is thousands of times the work, so even a few of them are worth sharing out.
  const bool loops =
      source.names().contains("sum") || source.names().contains("iterate") || source.names().contains("read_image");
  const auto grain = loops ? std::clamp<std::size_t>(count / 64, 64, formula::block_size)
                           : std::clamp(count / 256, 32 * kibi, mebi / 2);
  parallel_for(count, grain, [&](std::size_t begin, std::size_t end) {
    formula bound(source, names, arithmetic, std::min(grain, formula::block_size));
    slice part(bound, first + begin, first + end);
    visit(part);
  });
}

std::optional<formula::block> slice::next() {
  if (next_ >= end_) return std::nullopt;
  const auto first = std::exchange(next_, std::min(end_, next_ + formula::block_size));
  return source_.evaluate(first, next_ - first);
}

double evaluate(const expression& source, const number_table& numbers) {
  if (source.names().contains("i")) source.fail("i is known only in a fill or an expect");
  const double value = formula(source, {numbers, {}, std::nullopt}, {}, 1).evaluate(0, 1).values[0];
  if (!std::isfinite(value)) source.fail(fmt::format("\"{}\" is {}", source.text(), value));
  return value;
}

}  // namespace clgauge
