#include "clgauge/spec/kernel_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <utility>

#include "clgauge/base/digest.hpp"
#include "clgauge/base/embedded.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/program_forms.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/spec/arguments.hpp"
#include "clgauge/spec/array_file.hpp"
#include "clgauge/spec/expectations.hpp"
#include "clgauge/spec/launches.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_list = 1000;
constexpr std::size_t max_arguments = 256;
constexpr std::size_t max_binary = 256 * mebi;

/// `read` applied to each item of the list under `key`, if there is one.
template <typename Read>
auto read_list(const toml_value& table, std::string_view key, Read read) {
  std::vector<std::invoke_result_t<Read, const toml_value&>> values;
  if (const auto list = table.find(key)) {
    for (const auto& item : list->items()) values.push_back(std::invoke(read, item));
    if (values.size() > max_list) list->fail(fmt::format("the list is longer than the limit of {}", max_list));
  }
  return values;
}

std::vector<toml_value> entries_under(const toml_value& table, std::string_view key) {
  const auto inner = table.find(key);
  auto entries = inner ? inner->entries() : std::vector<toml_value>{};
  if (inner && entries.size() > max_list)
    inner->fail(fmt::format("the table is longer than the limit of {}", max_list));
  return entries;
}

std::optional<expression> optional_formula(const toml_value& table, std::string_view key) {
  const auto value = table.find(key);
  return value ? std::optional(value->formula()) : std::nullopt;
}

bool optional_flag(const toml_value& table, std::string_view key) {
  const auto value = table.find(key);
  return value && value->flag();
}

bool is_fixed(const std::string& macro, const toml_value& top, const std::string& options) {
  const auto constants = top.find("define");
  const auto in_options = [&](const char* form) {
    return (options + " ").contains(fmt::format(fmt::runtime(form), macro));
  };
  return (constants && constants->find(macro)) ||
         std::ranges::any_of(std::array{"-D{}=", "-D{} ", "-D {}=", "-D {} "}, in_options);
}

shape read_tunable_local(const toml_value& value, const kernel_file& file) {
  const auto dimensions = tunable_dimensions(file.steps);
  if (dimensions == 0)
    value.fail("each launch has a local size of its own; leave it out of those that are to have this one");
  return read_local(value, dimensions);
}

/// One fraction makes all of a list's numbers fractions, so that the kernel divides alike with each.
std::vector<macro_value> read_macro_values(const toml_value& entry, const kernel_file& file) {
  if (std::ranges::contains(file.arguments, entry.key(), &argument::type_name))
    entry.fail("an argument has this type, and keeps it during a search; a list under [define] gives rows for each");
  const auto items = entry.items();
  const bool whole = std::ranges::all_of(items, &toml_value::is_integer);
  const bool texts = std::ranges::any_of(items, &toml_value::is_text);
  std::vector<macro_value> values;
  for (const auto& item : items) {
    if (!texts) {
      values.push_back(whole ? macro_value(item.integer()) : item.number());
      continue;
    }
    const auto text = trimmed(item.text_or_number());
    // Drivers differ in how they split and unquote options.
    if (text.empty() || printable(text) != text || text.find_first_of(" \"'\\") != std::string::npos)
      item.fail("a value to tune is one word without spaces or quotes, such as \"uint\" or \"0.5f\"");
    values.emplace_back(text);
  }
  return values;
}

tuning_space read_tuning(const toml_value& top, const kernel_file& file) {
  tuning_space space;
  std::vector<std::string> dimensions;
  for (const auto& entry : entries_under(top, "tune")) {
    dimensions.push_back(entry.key());
    if (entry.key() == "constraints" || entry.key() == "worth_trying")
      entry.fail("this belongs above the first table of the file; each key of [tune] is a macro");
    if (is_fixed(entry.key(), top, file.options)) {
      entry.fail("options or [define] sets this macro too, so every variant would be the same; remove it there");
    }
    if (entry.key() != "local") {
      if (top.find("binary")) entry.fail("no macro can change a binary; only local can be tuned");
      space.macros.emplace_back(read_name(entry), read_macro_values(entry, file));
      continue;
    }
    for (const auto& item : entry.items()) space.local.push_back(read_tunable_local(item, file));
  }
  space.constraints = read_list(top, "constraints", &toml_value::formula);
  space.worth_trying = read_list(top, "worth_trying", &toml_value::formula);
  for (const auto& entry : entries_under(top, "start")) {
    if (!std::ranges::contains(dimensions, entry.key()))
      entry.fail("this is not a key of [tune]" + suggestion(entry.key(), dimensions));
    space.start.emplace_back(entry.key(), entry.formula());
  }
  return space;
}

/// A recipe's tables are by argument name: a `fill` replaces the argument's, and an `expect` is added to it.
recipe read_recipe(const toml_value& table, reading& state) {
  table.allow_only({"strategy", "size", "largest_local", "arg"});
  auto arguments = state.file.arguments;
  for (const auto& change : entries_under(table, "arg")) {
    change.allow_only({"fill", "expect", "tolerance"});
    auto& changed = arguments[state.find_argument(change.key(), change)];
    if (changed.fill.empty()) refuse_keys(change, {"fill"}, "the argument has no fill to replace");
    if (changed.expect.empty()) refuse_keys(change, {"expect"}, "the argument is not an output");
    if (const auto fill = change.find("fill")) changed.fill = formulas_by_field(*fill);
    read_expectation(change, state, changed);
  }
  return {table.at("strategy", "\"write_read\"").text(), table.at("size", "\"1M\"").size(),
          optional_flag(table, "largest_local"), arguments};
}

/// Adds their directories to those in which the file's sources find their headers.
std::string read_options(const toml_value& table, reading& state) {
  const auto options = table.find("options");
  if (!options) return {};
  auto text = state.with_choices(fmt::format("{}", fmt::join(read_list(table, "options", &toml_value::text), " ")));
  const auto directories = resolve_include_options(text, options->home());
  auto& known = state.file.include_directories;
  known.insert_range(known.begin(), directories);
  return " " + text;
}

void read_binary(const toml_value& top, kernel_file& file) {
  refuse_keys(top, {"source", "options", "define", "link"}, "a binary is built already");
  const auto table = top.at("binary", "");
  table.allow_only({"file", "device"});
  const auto& path = file.files.emplace_back(table.at("file", "\"kernel.bin\"").file().path);
  file.source =
      fmt::format("{}{}\n{}", start_of_binary, trimmed(printable(table.at("device", "\"NVIDIA H200\"").text())),
                  read_file(path, max_binary));
}

std::string read_linked_units(const toml_value& top, reading& state) {
  const auto units = read_list(top, "link", [&](const toml_value& unit) {
    unit.allow_only({"source", "options"});
    const auto shared = state.file.include_directories;
    const auto options = printable(read_options(unit, state));
    const auto source = state.read_source(unit.at("source", "\"library.cl\""));
    state.file.include_directories = shared;
    return fmt::format("{}{}{}\n", source, end_of_unit, options);
  });
  return fmt::format("{}", fmt::join(units, ""));
}

void read_program(const toml_value& top, reading& state) {
  auto& file = state.file;
  if (top.find("binary")) return read_binary(top, file);
  file.options = read_options(top, state);
  file.source = state.read_source(top.at("source", "\"saxpy.cl\""));
  for (const auto& macro : entries_under(top, "define")) {
    const auto text = macro.is_list() ? state.chosen.at(macro.key()) : macro.text_or_number();
    if (!is_identifier(macro.key()) || printable(text) != text)
      macro.fail("a macro has a plain name and one line of text");
    state.macros[macro.key()] = text;
    const auto line = fmt::format("#define {} {}\n", macro.key(), text);
    file.source.insert(0, line);
    file.defines += fmt::format(" -D{}={}", macro.key(), text.contains(' ') ? '"' + text + '"' : text);
    if (macro.is_list()) state.chosen_macros += line;
    if (!macro.items()[0].is_text() || (number_of(text) && is_free_name(macro.key())))
      file.parameters.emplace_back(read_name(macro), expression(text, macro.origin()));
  }
  file.source.insert(0, read_linked_units(top, state));
}

/// The tables of either form, in the order of the arguments.
std::vector<toml_value> read_arguments(const toml_value& top, reading& state) {
  const bool short_form = !top.find("launch");
  refuse_keys(top, {short_form ? "buffers" : "arg", short_form ? "buffers" : "entry"},
              "a file has either entry and [[arg]], or [buffers] and [[launch]]");
  const auto list = top.find(short_form ? "arg" : "buffers");
  if (!list)
    top.fail(fmt::format("there is no {} table; `clgauge init FILE.cl` writes what the kernel's arguments need",
                         short_form ? "[[arg]]" : "[buffers]"));
  auto tables = short_form ? list->items() : list->entries();
  if (tables.size() > max_arguments)
    list->fail(fmt::format("there are more than the limit of {} arguments", max_arguments));
  for (const auto& table : tables) {
    if (!table.is_table()) table.fail("expected a table, such as { type = \"float[n]\", fill = 1 }");
    const auto place = short_form ? table.at("name", "\"x\"") : table;
    const auto name = short_form ? place.text() : table.key();
    if (!short_form) refuse_keys(table, {"name"}, "a buffer's name is its key in [buffers]");
    if (!is_identifier(name) || name == "i")
      place.fail("a name is made of letters, digits and _, and is not i; it need not be the kernel's own");
    if (std::ranges::contains(state.file.arguments, name, &argument::name))
      place.fail(fmt::format("two arguments are called '{}'", name));
    state.file.arguments.push_back(read_argument(table, name, state));
  }
  return tables;
}

void read_work(const toml_value& top, reading& state) {
  auto& file = state.file;
  const auto launches = top.find("launch");
  if (!launches && !top.find("buffers")) {
    const auto entry = top.at("entry", "\"saxpy\"");
    state.entry = entry.text();
    file.origin = entry.origin();
    if (state.entry.empty()) entry.fail("give the name of a kernel");
  }
  if (!state.entry.empty() || top.find("global")) state.global = read_shape(top.at("global", "\"n\""));
  const auto tables = read_arguments(top, state);
  if (launches) {
    file.origin = launches->origin();
    file.steps = read_launches(*launches, state);
  } else {
    file.steps = {{.origin = file.origin,
                   .entry = state.entry,
                   .global = state.global,
                   .arguments = each_argument(file),
                   .spelt_out = true}};
  }
  if (const auto offset = top.find("offset")) offset->fail("only a [[launch]] has this");
  if (const auto local = top.find("local")) file.local = read_tunable_local(*local, file);
  for (std::size_t at = 0; at < tables.size(); ++at) read_expectation(tables[at], state, file.arguments[at]);
  if (file.data_command.empty()) require_roles(file, top.at(launches ? "buffers" : "arg", "").origin());
}

/// Without `sizes`, n is the length of the first buffer that takes it from one fixed file.
std::vector<std::size_t> sizes_from_files(const kernel_file& file) {
  for (const auto& each : file.arguments) {
    const bool fixed = !each.file.empty() && !(each.file.path.filename().string() + each.file.member).contains('{');
    if (!each.count && fixed) return {array_file(each.file, each, {}, each.origin).length()};
  }
  return {};
}

kernel_file read_kernel(const toml_value& top, std::string name, std::map<std::string, std::string> chosen) {
  top.allow_only({"source", "entry",  "extends", "options", "requires", "sizes",    "pipeline_sizes", "global",
                  "local",  "offset", "flops",   "ops",     "bytes",    "accesses", "constraints",    "worth_trying",
                  "params", "define", "tune",    "start",   "arg",      "buffers",  "launch",         "data",
                  "recipe", "peak",   "size",    "grow",    "cold",     "link",     "binary"});
  reading state{.file = {std::move(name)}, .chosen = std::move(chosen)};
  auto& file = state.file;
  read_program(top, state);
  file.features = read_list(top, "requires", &toml_value::text);
  file.sizes = read_list(top, "sizes", &toml_value::size);
  file.pipeline_sizes = read_list(top, "pipeline_sizes", &toml_value::size);
  for (const auto& each : entries_under(top, "params"))
    file.parameters.emplace_back(
        read_name(each), each.is_list() ? expression(state.chosen.at(each.key()), each.origin()) : each.formula());
  if (const auto data = top.find("data")) {
    if (!data->is_list()) data->fail("write the command as a list of words, such as [\"python3\", \"make.py\"]");
    file.data_origin = data->origin();
    file.folder = std::filesystem::absolute(data->home().path).parent_path();
    for (const auto& word : data->items()) {
      file.data_command.push_back(state.with_choices(word.text_or_number()));
      file.files.push_back(file.folder / file.data_command.back());
    }
  }
  file.flops = optional_formula(top, "flops");
  file.ops = optional_formula(top, "ops");
  file.bytes = optional_formula(top, "bytes");
  file.accesses = optional_formula(top, "accesses");
  read_work(top, state);
  file.tune = read_tuning(top, file);
  if (file.sizes.empty()) file.sizes = sizes_from_files(file);
  if (const auto table = top.find("recipe")) file.pipeline = read_recipe(*table, state);
  return std::move(file);
}

/// A benchmark for each combination of the values that [params] and [define] list. They are part of its name.
std::vector<kernel_file> read_combinations(const toml_value& top, const std::string& name) {
  std::vector<std::pair<std::string, std::map<std::string, std::string>>> combinations{{name, {}}};
  for (const auto* table : {"define", "params"}) {
    for (const auto& entry : entries_under(top, table)) {
      if (!entry.is_list()) continue;
      if (combinations.size() * entry.items().size() > max_list)
        entry.fail(fmt::format("the lists make more than the limit of {} combinations", max_list));
      for (const auto& before : std::exchange(combinations, {})) {
        for (const auto& item : entry.items()) {
          auto& [title, chosen] = combinations.emplace_back(before);
          if (!chosen.emplace(entry.key(), item.text_or_number()).second) entry.fail("[define] has this name too");
          title += fmt::format(",{}:{}", entry.key(), replaced(printable(item.text_or_number()), "/", "_"));
        }
      }
    }
  }
  std::vector<kernel_file> files;
  files.reserve(combinations.size());
  for (auto& [title, chosen] : combinations) files.push_back(read_kernel(top, title, std::move(chosen)));
  return files;
}

std::vector<kernel_file> read_benchmarks(const toml_value& top, const source_path& path) {
  std::vector<kernel_file> files;
  for (const auto& own : entries_under(top, "peak")) {
    if (!own.is_table()) own.fail("expected a table, such as [peak.fp32]");
    const auto table = own.over(top);
    refuse_keys(table, {"data"}, "a [peak.NAME] chooses its own size, and so has no data command");
    for (auto& file : read_combinations(table, read_name(own))) {
      file.peak = {table.at("size", "\"beyond_cache / 4\"").formula(), optional_flag(table, "grow"),
                   optional_flag(table, "cold")};
      files.push_back(std::move(file));
    }
  }
  if (!files.empty()) return files;
  for (const auto* key : {"size", "grow", "cold"}) {
    if (const auto value = top.find(key))
      value->fail("only a [peak.NAME] has this; other rows take sizes = [\"1K\", \"1M\"] and --cache cold");
  }
  return read_combinations(top, printable(path.path.stem().string()));
}

std::vector<kernel_file> read_kernels(const source_path& path) {
  auto top = toml_value::parse(path);
  auto text = path.text();
  if (const auto base = top.find("extends")) {
    const auto shared = toml_value::parse(base->file());
    if (const auto chained = shared.find("extends")) chained->fail("a file that is extended cannot extend another");
    text += base->file().text();
    top = top.over(shared);
  }
  auto files = read_benchmarks(top, path);
  for (auto& file : files) file.text = fingerprint(text);
  return files;
}

}  // namespace

std::string kernel_file::flop_type() const {
  const auto has = [&](scalar_type type) {
    return std::ranges::any_of(arguments, [&](const argument& each) {
      return std::ranges::contains(each.element().fields, type, &record::field::type);
    });
  };
  if (has(scalar_type::f64)) return "fp64";
  // Without the extension, a half is only stored, and the arithmetic is in float.
  return has(scalar_type::f16) && source.contains("cl_khr_fp16") ? "fp16" : "fp32";
}

bool kernel_file::is_prepared() const {
  return data_command.empty() && std::ranges::none_of(arguments, [](const argument& each) {
           return each.in_device_memory() && !each.type_name.empty();
         });
}

kernel_file reference_file(kernel_file file, const expectation& expect, const variant& plain) {
  file.origin = expect.origin;
  file.tune = {};
  for (const auto& [name, value] : plain.macros) file.tune.macros.push_back({name, {value}});
  file.source = expect.kernel.source;
  file.steps = expect.kernel.steps;
  file.local = expect.kernel.local.value_or(file.local);
  return file;
}

kernel_file recipe_file(kernel_file file) {
  file.arguments = std::exchange(file.pipeline, std::nullopt).value().arguments;
  return file;
}

std::vector<kernel_file> load_kernel_file(const std::filesystem::path& path) {
  if (path.extension() == ".cl")
    throw input_error(fmt::format("{0} is OpenCL C, not a kernel file; `clgauge init {0}` writes one", path.string()));
  return read_kernels({path, false});
}

std::vector<kernel_file> built_in_kernel_files() {
  std::vector<kernel_file> files;
  for (const auto& entry : embedded_files()) {
    const std::filesystem::path path(entry.first);
    if (path.parent_path() == "kernels" && path.extension() == ".toml")
      std::ranges::move(read_kernels({path, true}), std::back_inserter(files));
  }
  return files;
}

}  // namespace clgauge
