#include "clgauge/spec/combinations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_variants = 2'000'000;
/// In steps of the walk. Both together are about ten seconds.
constexpr std::size_t max_effort = 1'000'000'000;
constexpr std::size_t effort_of_evaluating = 400;
constexpr std::size_t most_remembered = 16 * mebi;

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

/// One constraint, with its answers for the values that it depends on.
class rule {
 public:
  rule(const expression& source, const kernel_file& file, const device_facts& device, std::size_t n)
      : source_(source), device_(device), n_(n), extents_(extents_of(file.tune)) {
    const auto names = names_behind(source, file);
    // The name of a file that gives a length may have any macro or parameter in it.
    const bool all = std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("length("); });
    if (all) needed_.arguments = file.arguments;
    std::ranges::copy_if(file.parameters, std::back_inserter(needed_.parameters),
                         [&](const auto& each) { return all || names.contains(each.first); });
    for (std::size_t at = 0; at < file.tune.macros.size(); ++at) {
      if (!all && !names.contains(file.tune.macros[at].first)) continue;
      dimensions_.push_back(at);
      needed_.tune.macros.push_back(file.tune.macros[at]);
    }
    if (std::ranges::any_of(names, is_about_local)) {
      dimensions_.push_back(file.tune.macros.size());
      needed_.local = file.local;
      needed_.tune.local = file.tune.local;
    }
    std::size_t cases = 1;
    for (const auto at : dimensions_) cases = std::min(cases * extents_[at], most_remembered + 1);
    if (cases <= most_remembered) answers_.resize(cases);
    require_known_names(file);
  }

  [[nodiscard]] std::size_t last_dimension() const { return dimensions_.empty() ? 0 : dimensions_.back(); }

  bool holds(const combination& indices, std::size_t& effort) {
    std::size_t key = 0;
    for (const auto at : dimensions_) key = key * extents_[at] + indices[at];
    std::optional<bool> unremembered;
    auto& answer = answers_.empty() ? unremembered : answers_[key];
    if (!answer) {
      effort += effort_of_evaluating;
      answer = evaluate_at(indices);
    }
    return *answer;
  }

 private:
  void require_known_names(const kernel_file& file) const {
    auto known = base_numbers({}, device_, n_, {});
    for (const auto& [name, values] : file.tune.macros) {
      if (number_of(values.front())) known[name] = 1;
    }
    for (const auto& each : file.parameters) known[each.first] = 1;
    for (const auto& each : file.arguments) {
      if (each.in_device_memory() && !each.count) known[length_name(each.name)] = 1;
    }
    const scope names{known, {}, std::nullopt};
    const formula bound(source_, names, {}, 1);
    for (const auto& each : needed_.parameters) const formula parameter(each.second, names, {}, 1);
  }

  [[nodiscard]] bool evaluate_at(const combination& indices) const {
    combination own(needed_.tune.macros.size() + 1);
    for (std::size_t at = 0; at < dimensions_.size(); ++at) own[at] = indices[dimensions_[at]];
    try {
      return evaluate(source_, base_numbers(needed_, device_, n_, variant_of(needed_, device_, n_, own))) != 0;
    } catch (const input_error&) {
      return false;  // such as a division by zero, for these values
    }
  }

  const expression& source_;
  const device_facts& device_;
  std::size_t n_;
  std::vector<int> extents_;
  std::vector<std::size_t> dimensions_;
  kernel_file needed_;  ///< just the parts that it depends on
  std::vector<std::optional<bool>> answers_;
};

/// Counts through the combinations like an odometer, and skips all that begin in a way that a rule excludes.
class walk {
 public:
  walk(const kernel_file& file, const device_facts& device, std::size_t n, bool plain)
      : origin_(file.origin), extents_(extents_of(file.tune)), first_(extents_.size()), rules_(extents_.size()) {
    // With a list of local sizes to tune, the file's own is only for the plain variant.
    if (!plain && !file.tune.local.empty()) first_.back() = 1;
    for (const auto* list : {&file.tune.constraints, &file.tune.worth_trying}) {
      for (const auto& source : *list) {
        rule made(source, file, device, n);
        if (!plain || list == &file.tune.constraints) rules_[made.last_dimension()].push_back(std::move(made));
      }
    }
    indices_ = first_;
  }

  /// Null after the last.
  const combination* next() {
    for (;; ++indices_[level_]) {
      if (std::exchange(at_combination_, false)) continue;
      if (++effort_ > max_effort) {
        throw input_error(origin_ +
                          ": the tuning space is over the limit of work for listing it; in [tune], put the macros that "
                          "constraints tie together first");
      }
      if (indices_[level_] == extents_[level_]) {
        if (level_-- == 0) return nullptr;
      } else if (std::ranges::all_of(rules_[level_], [&](rule& each) { return each.holds(indices_, effort_); })) {
        at_combination_ = level_ + 1 == extents_.size();
        if (at_combination_) return &indices_;
        ++level_;
        indices_[level_] = first_[level_] - 1;
      }
    }
  }

 private:
  std::string origin_;
  std::vector<int> extents_;
  combination first_, indices_;
  std::vector<std::vector<rule>> rules_;  ///< by their last dimension
  std::size_t level_ = 0, effort_ = 0;
  bool at_combination_ = false;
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
