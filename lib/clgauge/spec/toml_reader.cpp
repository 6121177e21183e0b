#include "clgauge/spec/toml_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/toml.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_file_bytes = mebi;
// toml++ limits the nesting of lists, but recurses without limit through a.b.c.d...
constexpr std::ptrdiff_t max_dots_in_line = 2000;

void refuse_deep_keys(std::string_view text, const source_path& file) {
  std::ptrdiff_t dots = 0;
  for (const char letter : text) {
    dots = letter == '\n' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > max_dots_in_line)
      throw input_error(fmt::format("{}: a line is over the limit of {} dots", file.path.string(), max_dots_in_line));
  }
}

}  // namespace

struct toml_value::layer {
  std::shared_ptr<const toml::node> node;
  source_path file;

  [[nodiscard]] std::shared_ptr<const layer> child(const toml::node& inner) const {
    return std::make_shared<const layer>(layer{{node, &inner}, file});
  }
};

toml_value::toml_value(std::vector<std::shared_ptr<const layer>> layers, std::string key)
    : layers_(std::move(layers)), key_(std::move(key)) {}

toml_value toml_value::parse(const source_path& file) {
  const auto text = file.text();
  if (text.size() > max_file_bytes)
    throw input_error(fmt::format("{}: the file is over the limit of 1 MiB", file.path.string()));
  refuse_deep_keys(text, file);
  try {
    return {{std::make_shared<const layer>(layer{std::make_shared<const toml::table>(toml::parse(text)), file})}, ""};
  } catch (const toml::parse_error& error) {
    throw input_error(
        fmt::format("{}:{}: not valid TOML: {}", file.path.string(), error.source().begin.line, error.description()));
  }
}

std::string toml_value::line() const {
  const auto& top = *layers_.front();
  return key_.empty() ? top.file.path.string()
                      : fmt::format("{}:{}", top.file.path.string(), top.node->source().begin.line);
}

std::string toml_value::origin() const { return key_.empty() ? line() : fmt::format("{}: {}", line(), key_); }

void toml_value::fail(std::string_view problem) const { throw input_error(fmt::format("{}: {}", origin(), problem)); }

bool toml_value::is_table() const { return layers_.front()->node->is_table(); }

bool toml_value::is_text() const { return layers_.front()->node->is_string(); }

bool toml_value::is_list() const { return layers_.front()->node->is_array(); }

bool toml_value::is_empty_list() const {
  const auto* list = layers_.front()->node->as_array();
  return list != nullptr && list->empty();
}

std::string toml_value::text() const {
  const auto value = layers_.front()->node->value_exact<std::string>();
  if (!value) fail("expected a string in quotes");
  return *value;
}

bool toml_value::is_integer() const { return layers_.front()->node->is_integer(); }

std::string toml_value::text_or_number() const {
  const auto& node = *layers_.front()->node;
  if (node.is_integer()) return std::to_string(integer());
  return node.is_number() ? fmt::format("{:#}", number()) : text();
}

bool toml_value::flag() const {
  const auto value = layers_.front()->node->value_exact<bool>();
  if (!value) fail("expected true or false");
  return *value;
}

double toml_value::number() const {
  const auto value = layers_.front()->node->value<double>();
  if (!value || !std::isfinite(*value)) fail("expected a finite number; a whole one can be at most 2^53");
  return *value;
}

std::int64_t toml_value::integer() const {
  const auto value = layers_.front()->node->value_exact<std::int64_t>();
  if (!value) fail("expected a whole number");
  return *value;
}

std::size_t toml_value::size() const {
  const auto written = is_text() ? text() : fmt::format("{}", number());
  try {
    return parse_size(written);
  } catch (const input_error& error) {
    fail(error.what());
  }
}

expression toml_value::formula() const {
  const auto& node = *layers_.front()->node;
  if (!node.is_string() && !node.is_number()) fail("expected a number, or an expression in quotes");
  return expression(node.is_string() ? text() : fmt::format("{}", number()), origin());
}

const source_path& toml_value::home() const { return layers_.front()->file; }

source_path toml_value::file() const {
  auto named = home().sibling(text());
  if (!named.exists()) fail(fmt::format("there is no file {}", named.path.string()));
  return named;
}

std::vector<toml_value> toml_value::items() const {
  const auto& top = *layers_.front();
  const auto* list = top.node->as_array();
  if (list == nullptr) return {*this};
  if (list->empty()) fail("the list is empty");
  std::vector<toml_value> items;
  for (const auto& item : *list) items.push_back({{top.child(item)}, key_});
  return items;
}

std::vector<toml_value> toml_value::entries() const {
  if (!is_table()) fail("expected a table");
  std::vector<toml_value> entries;
  std::map<std::string, std::size_t> places;
  for (auto table = layers_.rbegin(); table != layers_.rend(); ++table) {
    std::vector<toml_value> own;
    for (const auto& [key, node] : *(*table)->node->as_table())
      own.push_back({{(*table)->child(node)}, std::string(key.str())});
    std::ranges::sort(own, [](const auto& a, const auto& b) {
      return a.layers_[0]->node->source().begin < b.layers_[0]->node->source().begin;
    });
    for (auto& entry : own) {
      const auto [place, is_new] = places.emplace(entry.key_, entries.size());
      if (is_new) {
        entries.push_back(std::move(entry));
      } else {
        entries[place->second] = entry.over(entries[place->second]);
      }
    }
  }
  return entries;
}

std::optional<toml_value> toml_value::find(std::string_view key) const {
  for (auto& entry : entries()) {
    if (entry.key_ == key) return std::move(entry);
  }
  return std::nullopt;
}

toml_value toml_value::at(std::string_view key, std::string_view example) const {
  auto found = find(key);
  if (!found) fail(fmt::format("'{}' is missing; add a line such as: {} = {}", key, key, example));
  return std::move(*found);
}

void toml_value::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& entry : entries()) {
    if (!std::ranges::contains(keys, entry.key_)) {
      throw input_error(fmt::format("{}: unknown key '{}'{}{}", entry.line(), entry.key_,
                                    key_.empty() ? "" : " in " + key_,
                                    suggestion(entry.key_, {keys.begin(), keys.end()})));
    }
  }
}

toml_value toml_value::over(const toml_value& base) const {
  auto merged = *this;
  if (is_table() && base.is_table()) merged.layers_.append_range(base.layers_);
  return merged;
}

}  // namespace clgauge
