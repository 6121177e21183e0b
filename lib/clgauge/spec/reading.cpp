#include "clgauge/spec/reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/text.hpp"

namespace clgauge {

std::string reading::with_choices(std::string text) const {
  for (const auto& [name, value] : chosen) text = replaced(text, fmt::format("{{{}}}", name), value);
  return text;
}

std::string reading::read_source(const toml_value& value) {
  std::vector<source_path> paths;
  for (const auto& item : value.items()) {
    if (const auto& added = paths.emplace_back(item.file()); !added.built_in) file.files.push_back(added.path);
  }
  return joined_sources(paths, file.include_directories);
}

array_source reading::read_array_source(const toml_value& value, std::string usual_member) {
  auto name = with_choices(value.text());
  array_source source{.member = std::move(usual_member)};
  if (const auto at = lower_case(name).rfind(".npz:"); at != std::string::npos) {
    source = {.member = name.substr(at + 5), .named = true};
    name.erase(at + 4);
  }
  const auto named = value.home().sibling(name);
  if (!named.exists() && !name.contains('{')) value.fail(fmt::format("there is no file {}", named.path.string()));
  source.path = file.files.emplace_back(named.path);
  return source;
}

std::size_t reading::find_argument(const std::string& name, const toml_value& where) const {
  std::vector<std::string> names;
  for (const auto& each : file.arguments) {
    if (each.name == name) return names.size();
    names.push_back(each.name);
  }
  where.fail(fmt::format("there is no argument '{}'{}", name, suggestion(name, names)));
}

shape read_shape(const toml_value& value) {
  shape extents;
  for (const auto& item : value.items()) extents.push_back(item.formula());
  if (extents.size() > 3) value.fail("a work size has at most 3 dimensions");
  return extents;
}

shape read_local(const toml_value& value, std::size_t dimensions) {
  auto local = read_shape(value);
  if (local.size() != dimensions) {
    value.fail(fmt::format(
        "a local size needs {} dimensions, as global has; [tune] takes a list of them, such as [[16, 16], [32, 8]]",
        dimensions));
  }
  return local;
}

bool is_free_name(const std::string& name) {
  return is_identifier(name) && name != "n" && name != "i" && name != "local";
}

std::string read_name(const toml_value& entry) {
  if (!is_free_name(entry.key())) entry.fail("a name is made of letters, digits and _, and is not n, i or local");
  return entry.key();
}

std::vector<std::pair<std::string, toml_value>> by_field(const toml_value& value) {
  if (!value.is_table()) return {{"", value}};
  std::vector<std::pair<std::string, toml_value>> all;
  for (const auto& entry : value.entries()) {
    for (const auto& [inner, leaf] : by_field(entry))
      all.emplace_back(entry.key() + (inner.empty() ? "" : "." + inner), leaf);
  }
  if (all.empty()) all.emplace_back("", value);
  return all;
}

definitions formulas_by_field(const toml_value& value) {
  definitions all;
  for (const auto& [field, leaf] : by_field(value)) all.emplace_back(field, leaf.formula());
  return all;
}

void refuse_keys(const toml_value& table, std::initializer_list<std::string_view> keys, std::string_view why) {
  for (const auto key : keys) {
    if (const auto value = table.find(key)) value->fail(why);
  }
}

}  // namespace clgauge
