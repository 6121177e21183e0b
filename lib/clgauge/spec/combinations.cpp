#include "clgauge/spec/combinations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_variants = 2'000'000;
/// In steps of the walk, about ten seconds.
constexpr std::size_t max_effort = 1'000'000'000;
constexpr std::size_t least_effort_of_evaluating = 400, effort_of_a_node = 20;
/// A space of up to this many combinations is listed whatever that takes.
constexpr double always_listed = 100'000;
constexpr std::size_t most_remembered = 64 * mebi;

std::vector<int> extents_of(const tuning_space& tune) {
  std::vector<int> extents;
  extents.reserve(tune.macros.size() + 1);
  for (const auto& macro : tune.macros) extents.push_back(static_cast<int>(macro.second.size()));
  extents.push_back(static_cast<int>(tune.local.size()) + 1);
  return extents;
}

bool is_about_local(const std::string& name) {
  return name == "local" || name == "local_x" || name == "local_y" || name == "local_z";
}

/// All that `source` depends on, through parameters and local sizes too.
std::set<std::string> names_behind(const expression& source, const kernel_file& file) {
  auto names = source.names();
  const auto add = [&](const expression& more) { names.insert(more.names().begin(), more.names().end()); };
  for (std::size_t known = 0; known < names.size();) {
    known = names.size();
    for (const auto& [name, value] : file.parameters) {
      if (names.contains(name)) add(value);
    }
    if (std::ranges::none_of(names, is_about_local)) continue;
    std::ranges::for_each(file.local, add);
    for (const auto& local : file.tune.local) std::ranges::for_each(local, add);
  }
  return names;
}

/// A file with just those parts of `file` that `source` depends on.
kernel_file parts_behind(const expression& source, const kernel_file& file) {
  const auto names = names_behind(source, file);
  // The name of a file that gives a length may have any macro or parameter in it.
  const bool all = std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("length("); });
  const auto named = [&](const auto& each) { return all || names.contains(each.first); };
  kernel_file needed;
  if (all) needed.arguments = file.arguments;
  std::ranges::copy_if(file.parameters, std::back_inserter(needed.parameters), named);
  std::ranges::copy_if(file.tune.macros, std::back_inserter(needed.tune.macros), named);
  if (std::ranges::any_of(names, is_about_local)) {
    needed.local = file.local;
    needed.tune.local = file.tune.local;
  }
  return needed;
}

void require_known_names(const expression& source, const kernel_file& file, const device_facts& device, std::size_t n) {
  auto known = base_numbers({}, device, n, {});
  for (const auto& [name, values] : file.tune.macros) {
    if (number_of(values.front())) known[name] = 1;
  }
  for (const auto& each : file.parameters) known[each.first] = 1;
  for (const auto& each : file.arguments) {
    if (each.in_device_memory() && !each.count) known[length_name(each.name)] = 1;
  }
  const scope names{known, {}, std::nullopt};
  const formula bound(source, names, {}, 1);
  for (const auto& each : parts_behind(source, file).parameters) const formula parameter(each.second, names, {}, 1);
}

/// What a variant must meet for a constraint to hold. Each number that it derives from the macros must exist, even in a
/// clause that || passes over.
std::vector<expression> conditions_of(const expression& source, const kernel_file& file) {
  auto conditions = source.clauses("&&");
  if (!source.text().contains("||")) return conditions;
  for (const auto& name : source.names()) {
    if (std::ranges::contains(file.parameters | std::views::keys, name) || is_about_local(name) ||
        name.starts_with("length("))
      conditions.emplace_back(fmt::format("{0} == {0}", name));
  }
  return conditions;
}

/// What the rules of a walk share.
struct walk_context {
  const kernel_file& file;
  const device_facts& device;
  std::size_t n;
  std::vector<int> extents = extents_of(file.tune);
  std::size_t effort = 0, room = most_remembered;
};

/// A clause, with its answers for the values that it depends on.
class remembered_clause {
 public:
  remembered_clause(expression source, walk_context& context)
      : source_(std::move(source)), context_(context), needed_(parts_behind(source_, context.file)) {
    const auto& macros = context.file.tune.macros;
    for (std::size_t at = 0; at < macros.size(); ++at) {
      if (std::ranges::contains(needed_.tune.macros | std::views::keys, macros[at].first)) dimensions_.push_back(at);
    }
    if (!needed_.tune.local.empty()) dimensions_.push_back(macros.size());
    std::size_t cases = 1;
    for (const auto at : dimensions_) cases = std::min(cases * context.extents[at], most_remembered + 1);
    if (cases <= context.room / 4) answers_.resize(cases);
    context.room -= answers_.size();
    for (const auto& each : needed_.parameters) size_ += each.second.size();
  }

  [[nodiscard]] std::size_t last_dimension() const { return dimensions_.empty() ? 0 : dimensions_.back(); }

  bool holds(const combination& indices) {
    std::size_t key = 0;
    for (const auto at : dimensions_) key = key * context_.extents[at] + indices[at];
    std::optional<bool> unremembered;
    auto& answer = answers_.empty() ? unremembered : answers_[key];
    if (!answer) {
      context_.effort += std::max(least_effort_of_evaluating, effort_of_a_node * size_);
      answer = evaluate_at(indices);
    }
    return *answer;
  }

 private:
  [[nodiscard]] bool evaluate_at(const combination& indices) const {
    combination own(needed_.tune.macros.size() + 1);
    for (std::size_t at = 0; at < dimensions_.size(); ++at) own[at] = indices[dimensions_[at]];
    try {
      const auto made = variant_of(needed_, context_.device, context_.n, own);
      return evaluate(source_, base_numbers(needed_, context_.device, context_.n, made)) != 0;
    } catch (const input_error&) {
      return false;  // such as a division by zero, for these values
    }
  }

  expression source_;
  walk_context& context_;
  kernel_file needed_;
  std::size_t size_ = source_.size();
  std::vector<std::size_t> dimensions_;
  std::vector<std::optional<bool>> answers_;
};

/// A constraint, taken apart at && and ||: a clause depends on few macros, and so has few answers to work out.
class rule {
 public:
  rule(const expression& source, walk_context& context) : any_(source.root().name == "||"), effort_(context.effort) {
    if (!any_ && source.root().name != "&&") {
      last_dimension_ = clause_.emplace(source, context).last_dimension();
      return;
    }
    for (const auto& each : source.clauses(source.root().name))
      last_dimension_ = std::max(last_dimension_, parts_.emplace_back(each, context).last_dimension());
  }

  [[nodiscard]] std::size_t last_dimension() const { return last_dimension_; }

  bool holds(const combination& indices) {
    if (clause_) return clause_->holds(indices);
    const auto holds_too = [&](rule& part) {
      ++effort_;
      return part.holds(indices);
    };
    return any_ ? std::ranges::any_of(parts_, holds_too) : std::ranges::all_of(parts_, holds_too);
  }

 private:
  bool any_;
  std::size_t& effort_;
  std::vector<rule> parts_;
  std::optional<remembered_clause> clause_;  ///< if it has no parts
  std::size_t last_dimension_ = 0;
};

/// Counts through the combinations like an odometer, and skips all that begin in a way that a rule excludes.
class walk {
 public:
  walk(const kernel_file& file, const device_facts& device, std::size_t n, bool plain)
      : context_{file, device, n}, first_(context_.extents.size()), rules_(first_.size()) {
    // With a list of local sizes to tune, the file's own is only for the plain variant.
    if (!plain && !file.tune.local.empty()) first_.back() = 1;
    for (const auto* list : {&file.tune.constraints, &file.tune.worth_trying}) {
      for (const auto& source : *list) {
        require_known_names(source, file, device, n);
        if (plain && list != &file.tune.constraints) continue;
        for (const auto& condition : conditions_of(source, file)) {
          rule made(condition, context_);
          rules_[made.last_dimension()].push_back(std::move(made));
        }
      }
    }
    indices_ = first_;
    const auto counts = std::views::zip_transform(std::minus(), context_.extents, first_);
    limited_ = std::ranges::fold_left(counts, 1.0, std::multiplies()) > always_listed;
  }
  walk(const walk&) = delete;
  walk& operator=(const walk&) = delete;

  /// Null after the last.
  const combination* next() {
    for (;; ++indices_[level_]) {
      if (std::exchange(at_combination_, false)) continue;
      if (++context_.effort > max_effort && limited_) {
        throw input_error(context_.file.origin +
                          ": the tuning space is over the limit of work for listing it; in [tune], put the macros that "
                          "constraints tie together first");
      }
      if (indices_[level_] == context_.extents[level_]) {
        if (level_-- == 0) return nullptr;
      } else if (std::ranges::all_of(rules_[level_], [&](rule& each) { return each.holds(indices_); })) {
        at_combination_ = level_ + 1 == first_.size();
        if (at_combination_) return &indices_;
        ++level_;
        indices_[level_] = first_[level_] - 1;
      }
    }
  }

 private:
  walk_context context_;
  combination first_, indices_;
  std::vector<std::vector<rule>> rules_;  ///< by their last dimension
  std::size_t level_ = 0;
  bool at_combination_ = false, limited_ = true;
};

}  // namespace

variant variant_of(const kernel_file& file, const device_facts& device, std::size_t n, const combination& indices) {
  const auto& tune = file.tune;
  variant made;
  for (std::size_t at = 0; at < tune.macros.size(); ++at)
    made.macros[tune.macros[at].first] = tune.macros[at].second[indices[at]];
  if (const auto& local = indices.back() == 0 ? file.local : tune.local[indices.back() - 1]; !local.empty())
    made.local = evaluate_shape(local, base_numbers(file, device, n, made));
  return made;
}

combination first_combination(const kernel_file& file, const device_facts& device, std::size_t n) {
  if (file.tune.constraints.empty()) return combination(file.tune.macros.size() + 1);
  auto& known = file.tune.first_combinations;
  const std::pair key(n, device.numbers());
  if (known.contains(key)) return known.at(key);
  walk all(file, device, n, true);
  if (const auto* first = all.next()) return known[key] = *first;
  throw unsupported(
      fmt::format("{}: no variant meets the constraints at n = {}", file.tune.constraints.front().origin(), n));
}

variant plain_variant(const kernel_file& file, const device_facts& device, std::size_t n) {
  return variant_of(file, device, n, first_combination(file, device, n));
}

std::vector<combination> list_combinations(const kernel_file& file, const device_facts& device, std::size_t n) {
  std::vector<combination> listed{first_combination(file, device, n)};
  walk all(file, device, n, false);
  while (const auto* indices = all.next()) {
    if (*indices != listed.front()) listed.push_back(*indices);
    if (listed.size() > max_variants)
      throw input_error(fmt::format("{}: more than the limit of {} variants meet the constraints at n = {}",
                                    file.origin, max_variants, n));
  }
  return listed;
}

}  // namespace clgauge
