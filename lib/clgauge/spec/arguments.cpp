#include "clgauge/spec/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_arguments = 256;

std::vector<std::string> names_of(const std::vector<argument>& arguments) {
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const auto& each : arguments) names.push_back(each.name);
  return names;
}

std::size_t find_argument(const std::vector<argument>& arguments, const std::string& name, const toml_value& where) {
  const auto found = std::ranges::find(arguments, name, &argument::name);
  if (found == arguments.end())
    where.fail(fmt::format("there is no argument '{}'{}", name, suggestion(name, names_of(arguments))));
  return static_cast<std::size_t>(found - arguments.begin());
}

tolerance read_tolerance(const toml_value& table) {
  if (!table.is_table()) table.fail("say which kind: tolerance = { relative = 1e-5 } or { absolute = 1e-5 }");
  table.allow_only({"absolute", "relative", "mean_absolute", "mean_relative"});
  const auto limit = [&](std::string_view key) -> std::optional<double> {
    const auto value = table.find(key);
    if (!value) return std::nullopt;
    if (value->number() < 0) value->fail("cannot be negative");
    if (key == "relative" && value->number() >= 1) value->fail("must be below 1, or an output of zeros would pass");
    return value->number();
  };
  // Limits on the means alone leave each element to the argument's other checks.
  const bool only_means = !table.find("absolute") && !table.find("relative") && !table.entries().empty();
  return {only_means ? HUGE_VAL : limit("absolute").value_or(0), limit("relative").value_or(0), limit("mean_absolute"),
          limit("mean_relative")};
}

reference_kernel read_reference_kernel(const toml_value& table, const kernel_file& file,
                                       const std::vector<argument>& arguments) {
  table.allow_only({"kernel", "source", "global", "local", "args"});
  const auto entry = table.at("kernel", "\"naive\"");
  reference_kernel reference{file.source, entry.text(), file.global, {}, {}};
  if (const auto source = table.find("source"))
    reference.source = source_with_includes(source->file(), file.include_directories);
  if (const auto global = table.find("global")) reference.global = read_shape(*global);
  if (const auto local = table.find("local")) reference.local = read_local(*local, reference.global);
  if (reference.source == file.source && reference.entry == file.entry)
    entry.fail("a kernel cannot be its own reference");
  if (const auto names = table.find("args")) {
    for (const auto& name : names->items())
      reference.arguments.push_back(arguments[find_argument(arguments, name.text(), name)].name);
  } else {
    for (const auto& each : arguments) {
      if (each.kind != argument_kind::local) reference.arguments.push_back(each.name);
    }
  }
  return reference;
}

/// `table` is the one that holds `expect` and `tolerance`.
void read_expectation(const toml_value& table, const kernel_file& file, const std::vector<argument>& arguments,
                      argument& output) {
  const auto value = table.find("expect");
  const auto allowed = table.find("tolerance");
  if (!value) {
    for (const auto& other : {allowed, table.find("order")}) {
      if (other) other->fail("needs an expect beside it");
    }
    return;
  }
  expectation expect;
  expect.origin = value->origin();
  if (!value->is_table()) {
    expect.formula = value->formula();
  } else if (value->find("kernel")) {
    expect.kind = expectation::form::kernel;
    expect.kernel = read_reference_kernel(*value, file, arguments);
    if (std::ranges::count(expect.kernel.arguments, output.name) == 0)
      value->fail(fmt::format("args must include '{}'", output.name));
  } else if (const auto path = value->find("file")) {
    value->allow_only({"file"});
    expect.kind = expectation::form::file;
    expect.file = path->file().path;
  } else {
    value->allow_only({"sum", "terms", "depth", "kernel", "file"});
    expect.kind = expectation::form::sum;
    expect.formula = value->at("sum", "\"x * y\"").formula();
    const auto terms = value->find("terms");
    expect.terms = terms ? terms->formula() : expression("n", expect.origin);
    if (const auto depth = value->find("depth")) expect.depth = depth->formula();
  }
  if (const auto order = table.find("order")) {
    if (order->text() != "any") order->fail("write order = \"any\", or leave it out");
    if (expect.kind == expectation::form::sum) order->fail("a sum has no order");
    output.any_order = true;
  }
  if (allowed) {
    expect.allowed = read_tolerance(*allowed);
    if (std::isinf(expect.allowed->absolute) && output.expect.empty())
      allowed->fail("add absolute or relative: each element needs a limit too");
  }
  output.expect.push_back(std::move(expect));
}

void read_type(const toml_value& value, const std::map<std::string, std::string>& macros, argument& made) {
  const auto text = trimmed(value.text());
  const auto bracket = text.find('[');
  auto name = trimmed(text.substr(0, bracket));
  if (macros.contains(name)) name = macros.at(name);
  if (name.ends_with('*')) value.fail("write a buffer with its length, such as \"float[n]\"");
  const auto type = parse_type(name);
  if (!type) value.fail(fmt::format("unknown type '{}'{}", name, suggestion(name, scalar_type_names())));
  made.type = *type;
  if (bracket == std::string::npos) return;
  if (!text.ends_with(']')) value.fail("expected ']' at the end, as in \"float[n]\"");
  made.kind = argument_kind::global;
  made.count = expression(text.substr(bracket + 1, text.size() - bracket - 2), value.origin());
}

argument_kind read_space(const toml_value& value) {
  const std::vector<std::string> spaces{"global", "constant", "local", "image"};
  const auto found = std::ranges::find(spaces, value.text());
  if (found == spaces.end())
    value.fail(fmt::format("unknown space '{}'{}", value.text(), suggestion(value.text(), spaces)));
  return static_cast<argument_kind>(static_cast<int>(argument_kind::global) + (found - spaces.begin()));
}

void refuse_keys(const toml_value& table, std::initializer_list<std::string_view> keys, std::string_view why) {
  for (const auto key : keys) {
    if (const auto value = table.find(key)) value->fail(why);
  }
}

void read_value(const toml_value& table, argument& made) {
  refuse_keys(table, {"space", "width", "fill", "file", "expect", "tolerance", "scratch", "order"},
              "only a buffer has this; write its type with a length, such as \"float[n]\"");
  const auto value = table.at("value", made.name == "n" ? "\"n\"" : "1");
  for (const auto& lane : value.items()) made.value.push_back(lane.formula());
  if (made.value.size() != 1 && made.value.size() != made.type.lanes)
    value.fail(fmt::format("a {} takes one value, or one for each lane", name_of(made.type)));
}

void read_buffer(const toml_value& table, argument& made) {
  refuse_keys(table, {"value"}, "a buffer takes fill or file instead");
  if (const auto space = table.find("space")) made.kind = read_space(*space);
  if (made.kind == argument_kind::image) {
    if (made.type != value_type{scalar_type::f32, 4} && made.type != value_type{scalar_type::u32, 4})
      table.fail("an image's type is float4[pixels] or uint4[pixels]");
    made.width = table.at("width", "1024").formula();
  } else {
    refuse_keys(table, {"width"}, "only an image has this");
  }
  if (made.kind != argument_kind::global)
    refuse_keys(table, {"expect", "scratch"}, "only a global buffer can be an output");
  if (made.kind == argument_kind::local)
    return refuse_keys(table, {"fill", "file"}, "local memory cannot be filled from the host");
  if (const auto fill = table.find("fill")) {
    refuse_keys(table, {"file"}, "give fill or file, not both");
    made.fill = fill->formula();
  }
  if (const auto file = table.find("file")) made.file = file->file().path;
  if (const auto scratch = table.find("scratch")) made.scratch = scratch->flag();
  if (!made.is_read() && !made.scratch && !table.find("expect")) {
    table.fail(
        fmt::format("'{}' has no input and no reference. For an output add its value, such as: expect = \"a * x + y\". "
                    "For an input add: fill = \"random(-1, 1)\"",
                    made.name));
  }
}

}  // namespace

shape read_shape(const toml_value& value) {
  shape extents;
  for (const auto& item : value.items()) extents.push_back(item.formula());
  if (extents.size() > 3) value.fail("a work size has at most 3 dimensions");
  return extents;
}

shape read_local(const toml_value& value, const shape& global) {
  auto local = read_shape(value);
  if (local.size() != global.size()) {
    value.fail(fmt::format(
        "a local size needs {} dimensions, as global has; [tune] takes a list of them, such as [[16, 16], [32, 8]]",
        global.size()));
  }
  return local;
}

std::string read_name(const toml_value& entry) {
  const auto& name = entry.key();
  if (!is_identifier(name) || name == "n" || name == "i" || name == "local")
    entry.fail("a name is made of letters, digits and _, and is not n, i or local");
  return name;
}

std::vector<argument> read_arguments(const toml_value& list, const kernel_file& file,
                                     const std::map<std::string, std::string>& macros) {
  const auto tables = list.items();
  if (tables.size() > max_arguments)
    list.fail(fmt::format("there are more than the limit of {} arguments", max_arguments));
  std::vector<argument> arguments;
  for (const auto& table : tables) {
    table.allow_only(
        {"name", "type", "value", "space", "width", "fill", "file", "expect", "tolerance", "scratch", "order"});
    argument made;
    const auto name = table.at("name", "\"x\"");
    made.name = name.text();
    made.origin = table.line();
    if (!is_identifier(made.name) || made.name == "i")
      name.fail("a name is made of letters, digits and _, and is not i; it need not be the kernel's own");
    if (std::ranges::count(arguments, made.name, &argument::name) > 0)
      name.fail(fmt::format("two arguments are called '{}'", made.name));
    read_type(table.at("type", "\"float[n]\""), macros, made);
    if (made.kind == argument_kind::value) {
      read_value(table, made);
    } else {
      read_buffer(table, made);
    }
    arguments.push_back(std::move(made));
  }
  for (std::size_t at = 0; at < tables.size(); ++at) read_expectation(tables[at], file, arguments, arguments[at]);
  if (std::ranges::all_of(arguments, [](const argument& each) { return each.expect.empty(); })) {
    list.fail(
        "the kernel has no reference, so it cannot be checked. Add a line to its output's [[arg]], such as: expect = "
        "\"a * x + y\"");
  }
  return arguments;
}

std::vector<argument> amend_arguments(const toml_value& changes, const kernel_file& file) {
  auto arguments = file.arguments;
  for (const auto& table : changes.entries()) {
    table.allow_only({"fill", "expect", "tolerance"});
    auto& changed = arguments[find_argument(arguments, table.key(), table)];
    if (!changed.fill) refuse_keys(table, {"fill"}, "the argument has no fill to replace");
    if (changed.expect.empty()) refuse_keys(table, {"expect"}, "the argument is not an output");
    if (const auto fill = table.find("fill")) changed.fill = fill->formula();
    read_expectation(table, file, file.arguments, changed);
  }
  return arguments;
}

}  // namespace clgauge
