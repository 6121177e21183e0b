#include "clgauge/spec/launches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/text.hpp"
#include "clgauge/spec/arguments.hpp"

namespace clgauge {
namespace {

/// The colon of "first:end", which is none of a ?: in either.
std::size_t find_colon(std::string_view range) {
  int open = 0;
  for (std::size_t at = 0; at < range.size(); ++at) {
    if (range[at] == ':' && open-- == 0) return at;
    open += range[at] == '?' ? 1 : 0;
  }
  return std::string_view::npos;
}

launch_argument read_passed(const toml_value& item, const reading& state) {
  launch_argument passed{.own = {.origin = item.origin(), .typed = typing::from_signature}};
  const auto text = item.is_text() ? trimmed(item.text()) : "";
  const auto bracket = text.ends_with(']') ? text.find('[') : std::string::npos;
  const auto name = trimmed(text.substr(0, bracket));
  const auto inside = bracket == std::string::npos ? "" : text.substr(bracket + 1, text.size() - bracket - 2);
  const auto& known = state.file.arguments;
  passed.own.name = text;
  if (name == "local" && !inside.empty()) {
    passed.own.kind = argument_kind::local;
    passed.own.count = expression(inside, item.origin());
  } else if (text == "NULL") {
    passed.own.kind = argument_kind::global;
  } else if (text.starts_with("hex:")) {
    passed.own.value_bytes = from_hex(text.substr(4)).value_or(std::vector<std::byte>{});
    if (passed.own.value_bytes.empty())
      item.fail("after hex: come two hexadecimal digits for each byte, the first byte first");
  } else if (std::ranges::contains(known, name, &argument::name) ||
             (bracket != std::string::npos && is_identifier(name))) {
    passed.named = state.find_argument(name, item);
    if (bracket == std::string::npos) return passed;
    const auto colon = find_colon(inside);
    const auto kind = known[*passed.named].kind;
    if (colon == std::string::npos || (kind != argument_kind::global && kind != argument_kind::constant))
      item.fail(fmt::format(
          "a part of a buffer is written \"{}[first:end]\", and only a global or a constant one has parts", name));
    const auto first = trimmed(inside.substr(0, colon)), end = trimmed(inside.substr(colon + 1));
    passed.first = expression(first.empty() ? "0" : first, item.origin());
    if (!end.empty()) passed.end = expression(end, item.origin());
  } else {
    read_value(item, passed.own);
  }
  return passed;
}

std::vector<std::vector<std::size_t>> read_swaps(const toml_value& list, reading& state) {
  std::vector<std::vector<std::size_t>> swaps;
  for (const auto& group : list.items()[0].is_text() ? std::vector{list} : list.items()) {
    auto& names = swaps.emplace_back();
    for (const auto& name : group.items()) {
      const auto at = state.find_argument(name.text(), name);
      auto& swapped = state.file.arguments[at];
      if (swapped.kind != argument_kind::global && swapped.kind != argument_kind::image)
        name.fail("only global buffers and images can be swapped");
      if (std::ranges::contains(names, at)) name.fail(fmt::format("'{}' is named twice", swapped.name));
      swapped.scratch = true;
      names.push_back(at);
    }
    if (names.size() < 2) group.fail("name the buffers that trade places, such as: swap = [\"a\", \"b\"]");
  }
  return swaps;
}

launch_step read_step(const toml_value& table, reading& state) {
  launch_step step{table.line()};
  if (const auto body = table.find("launch")) {
    table.allow_only({"launch", "repeat", "counter", "swap"});
    step.body = read_launches(*body, state);
  } else {
    table.allow_only({"entry", "global", "local", "offset", "args", "repeat", "counter", "swap", "launch"});
    step = read_launch(table, "entry", state);
  }
  if (const auto repeat = table.find("repeat")) step.repeat = repeat->formula();
  if (const auto counter = table.find("counter")) {
    step.counter = counter->text();
    if (!step.repeat) counter->fail("needs a repeat beside it");
    if (!is_identifier(step.counter) || step.counter == "n" || step.counter == "i" || step.counter == "local")
      counter->fail("a name is made of letters, digits and _, and is not n, i or local");
  }
  if (step.repeat && std::ranges::contains(state.file.arguments, step.counter, &argument::name))
    table.fail(fmt::format("'{}' is a buffer too; name the loop's count with: counter = \"k\"", step.counter));
  if (const auto swap = table.find("swap")) step.swaps = read_swaps(*swap, state);
  return step;
}

}  // namespace

std::vector<launch_step> read_launches(const toml_value& list, reading& state) {
  std::vector<launch_step> steps;
  for (const auto& table : list.items()) steps.push_back(read_step(table, state));
  return steps;
}

launch_step read_launch(const toml_value& table, std::string_view key, const reading& state) {
  const auto entry = table.at(key, "\"saxpy\"");
  launch_step step{entry.origin(), entry.text(), state.global};
  if (step.entry.empty()) entry.fail("give the name of a kernel");
  if (step.global.empty() || table.find("global")) step.global = read_shape(table.at("global", "\"n\""));
  if (const auto local = table.find("local")) step.local = read_local(*local, step.global.size());
  if (const auto offset = table.find("offset")) {
    step.offset = read_shape(*offset);
    if (step.offset.size() != step.global.size())
      offset->fail(fmt::format("an offset needs {}, as global has", counted(step.global.size(), "dimension")));
  }
  if (const auto list = table.find("args"); list && !list->is_empty_list()) {
    for (const auto& item : list->items()) step.arguments.push_back(read_passed(item, state));
  }
  return step;
}

std::vector<launch_argument> each_argument(const kernel_file& file) {
  std::vector<launch_argument> all(file.arguments.size());
  for (std::size_t at = 0; at < all.size(); ++at) all[at].named = at;
  return all;
}

std::size_t tunable_dimensions(const std::vector<launch_step>& steps) {
  for (const auto& step : steps) {
    const auto own = step.entry.empty() ? tunable_dimensions(step.body) : (step.local.empty() ? step.global.size() : 0);
    if (own > 0) return own;
  }
  return 0;
}

}  // namespace clgauge
