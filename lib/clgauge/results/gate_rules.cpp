#include "clgauge/results/gate_rules.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

using name_set = std::set<std::string>;

std::string renamed(const std::string& name, const row_rename& rule) {
  // A kernel's name may go on with the values that it was given.
  const auto whole = "/" + name + "/";
  const auto at = std::min(whole.find("/" + rule.from + "/"), whole.find("/" + rule.from + ","));
  return at == std::string::npos ? name : std::string(name).replace(at, rule.from.size(), rule.to);
}

/// The first name on the new side that the renames lead to, one after another.
std::optional<std::string> follow(const std::string& name, const std::vector<row_rename>& renames, const name_set& base,
                                  const name_set& changed) {
  auto next = name;
  for (const auto& rule : renames) {
    auto candidate = renamed(next, rule);
    if (candidate == next || (rule.lasting && base.contains(candidate))) continue;
    if (changed.contains(candidate)) return candidate;
    next = candidate;
  }
  return std::nullopt;
}

name_set kernels_of(const std::vector<std::string>& rows) {
  name_set kernels;
  for (const auto& name : rows) {
    if (name.starts_with("kernel/") || name.starts_with("pipeline/")) {
      const auto first = name.find('/') + 1;
      kernels.insert(name.substr(first, name.find('/', first) - first));
    }
  }
  return kernels;
}

}  // namespace

void thresholds::add(const std::string& text) {
  const auto equals = text.rfind('=');
  const auto number = text.substr(equals == std::string::npos ? 0 : equals + 1);
  char* rest = nullptr;
  const double percent = std::strtod(number.c_str(), &rest);
  if (!(percent > 0 && percent <= 1e6) || (*rest != '\0' && std::string_view(rest) != "%")) {
    throw input_error(fmt::format(
        "the threshold '{}' is neither a positive percentage such as 5, nor a pattern with one such as ^dispatch/=20",
        text));
  }
  if (equals == std::string::npos) {
    overall = percent / 100;
  } else {
    by_pattern.emplace_back(row_pattern(text.substr(0, equals)), percent / 100);
  }
}

double thresholds::of(const std::string& row) const {
  double found = overall;
  for (const auto& [pattern, share] : by_pattern) found = std::regex_search(row, pattern) ? share : found;
  return found;
}

row_rename row_rename::parse(const std::string& text) {
  auto sides = split(text, '=');
  for (auto& side : sides) {
    side = trimmed(side);
    if (side.ends_with(".toml")) side = std::filesystem::path(side).stem().string();
    side.erase(side.find_last_not_of('/') + 1);
  }
  if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
    throw input_error(fmt::format("the rename '{}' is not OLD=NEW, such as blur=gaussian_blur", text));
  return {sides[0], sides[1]};
}

void gate_rules::add_removal(const std::string& pattern) {
  if (pattern.empty()) throw input_error("an empty pattern would declare every row removed");
  removals.push_back(row_pattern(pattern));
}

bool gate_rules::is_removed(const std::string& row) const {
  return std::ranges::any_of(removals, [&](const std::regex& pattern) { return std::regex_search(row, pattern); });
}

std::vector<row_match> gate_rules::match(const std::vector<std::string>& base, const std::vector<std::string>& changed,
                                         const row_filter& wanted) const {
  const name_set before(base.begin(), base.end()), after(changed.begin(), changed.end());
  for (const auto& rule : renames) {
    if (!rule.lasting && !base.empty() &&
        std::ranges::none_of(base, [&](const std::string& name) { return renamed(name, rule) != name; }))
      spdlog::warn("--rename: no row of the base has '{}' as a part of its name", printable(rule.from));
  }
  auto all = renames;
  if (const auto old = kernels_of(base), now = kernels_of(changed); old.size() == 1 && now.size() == 1) {
    for (const std::string kind : {"kernel/", "pipeline/"}) all.push_back({kind + *old.begin(), kind + *now.begin()});
  }
  std::map<std::string, std::string> successors;
  name_set taken;
  for (const auto& name : base) {
    const auto next = follow(name, is_removed(name) ? renames : all, before, after);
    if (next && taken.insert(*next).second) successors[name] = *next;
  }
  std::vector<row_match> rows;
  for (const auto& name : base) {
    if (successors.contains(name)) {
      rows.push_back({name, successors[name]});
    } else if (taken.insert(name).second) {
      rows.push_back({name, after.contains(name) ? std::optional(name) : std::nullopt});
    }
  }
  for (const auto& name : changed) {
    if (!taken.contains(name)) rows.push_back({std::nullopt, name});
  }
  wanted.apply(rows, &row_match::name);
  return rows;
}

}  // namespace clgauge
