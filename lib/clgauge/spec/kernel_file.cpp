#include "clgauge/spec/kernel_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "clgauge/base/embedded.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/arguments.hpp"
#include "clgauge/spec/toml_reader.hpp"

namespace clgauge {
namespace {

constexpr std::size_t max_variants = 100'000;
constexpr std::size_t max_list = 1000;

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
    return (options + " ").find(fmt::format(fmt::runtime(form), macro)) != std::string::npos;
  };
  return (constants && constants->find(macro)) ||
         std::ranges::any_of(std::array{"-D{}=", "-D{} ", "-D {}=", "-D {} "}, in_options);
}

tuning_space read_tuning(const toml_value& top, const kernel_file& file) {
  tuning_space space;
  std::vector<std::string> dimensions;
  std::size_t variants = 1;
  for (const auto& entry : entries_under(top, "tune")) {
    dimensions.push_back(entry.key());
    variants *= entry.items().size();
    if (variants > max_variants)
      entry.fail(fmt::format("the tuning space is over the limit of {} variants", max_variants));
    if (entry.key() == "constraints")
      entry.fail("this belongs above the first table of the file; each key of [tune] is a macro");
    if (is_fixed(entry.key(), top, file.options)) {
      entry.fail("options or [define] sets this macro too, so every variant would be the same; remove it there");
    }
    if (entry.key() != "local") space.macros.emplace_back(read_name(entry), std::vector<std::int64_t>{});
    for (const auto& item : entry.items()) {
      if (entry.key() == "local") {
        space.local.push_back(read_local(item, file.global));
      } else {
        space.macros.back().second.push_back(item.integer());
      }
    }
  }
  space.constraints = read_list(top, "constraints", &toml_value::formula);
  for (const auto& entry : entries_under(top, "start")) {
    if (std::ranges::count(dimensions, entry.key()) == 0)
      entry.fail("this is not a key of [tune]" + suggestion(entry.key(), dimensions));
    space.start.emplace_back(entry.key(), entry.formula());
  }
  return space;
}

recipe read_recipe(const toml_value& table, const kernel_file& file) {
  table.allow_only({"strategy", "size", "largest_local", "arg"});
  const auto changes = table.find("arg");
  return {table.at("strategy", "\"write_read\"").text(), table.at("size", "\"1M\"").size(),
          optional_flag(table, "largest_local"), changes ? amend_arguments(*changes, file) : file.arguments};
}

kernel_file read_kernel(const toml_value& top, std::string name) {
  top.allow_only({"source", "entry", "extends", "options", "requires", "sizes",       "pipeline_sizes", "global",
                  "local",  "flops", "ops",     "bytes",   "accesses", "constraints", "params",         "define",
                  "tune",   "start", "arg",     "recipe",  "peak",     "size",        "grow",           "cold"});
  kernel_file file;
  file.name = std::move(name);
  const auto entry = top.at("entry", "\"saxpy\"");
  file.entry = entry.text();
  file.origin = entry.origin();
  const auto source = top.at("source", "\"saxpy.cl\"").file();
  if (const auto options = top.find("options")) {
    auto text = fmt::format("{}", fmt::join(read_list(top, "options", &toml_value::text), " "));
    file.include_directories = resolve_include_options(text, options->home());
    file.options = " " + text;
  }
  file.source = source_with_includes(source, file.include_directories);
  if (!source.built_in) file.files.push_back(source.path);
  std::map<std::string, std::string> macros;
  for (const auto& macro : entries_under(top, "define")) {
    if (!is_identifier(macro.key()) || printable(macro.text()) != macro.text())
      macro.fail("a macro has a plain name and one line of text");
    macros[macro.key()] = macro.text();
    file.source.insert(0, fmt::format("#define {} {}\n", macro.key(), macro.text()));
  }
  file.features = read_list(top, "requires", &toml_value::text);
  file.sizes = read_list(top, "sizes", &toml_value::size);
  file.pipeline_sizes = read_list(top, "pipeline_sizes", &toml_value::size);
  for (const auto& parameter : entries_under(top, "params"))
    file.parameters.emplace_back(read_name(parameter), parameter.formula());
  file.global = read_shape(top.at("global", "\"n\""));
  if (const auto local = top.find("local")) file.local = read_local(*local, file.global);
  file.flops = optional_formula(top, "flops");
  file.ops = optional_formula(top, "ops");
  file.bytes = optional_formula(top, "bytes");
  file.accesses = optional_formula(top, "accesses");
  file.tune = read_tuning(top, file);
  const auto arguments = top.find("arg");
  if (!arguments)
    top.fail("there is no [[arg]] table; `clgauge init FILE.cl` writes one for each of the kernel's arguments");
  file.arguments = read_arguments(*arguments, file, macros);
  for (const auto& each : file.arguments) {
    file.files.push_back(each.file);
    for (const auto& expect : each.expect) file.files.push_back(expect.file);
  }
  std::erase(file.files, std::filesystem::path());
  if (const auto table = top.find("recipe")) file.pipeline = read_recipe(*table, file);
  return file;
}

std::vector<kernel_file> read_kernels(const source_path& path) {
  auto top = toml_value::parse(path);
  if (const auto base = top.find("extends")) {
    const auto shared = toml_value::parse(base->file());
    if (const auto chained = shared.find("extends")) chained->fail("a file that is extended cannot extend another");
    top = top.over(shared);
  }
  std::vector<kernel_file> files;
  for (const auto& own : entries_under(top, "peak")) {
    if (!own.is_table()) own.fail("expected a table, such as [peak.fp32]");
    const auto table = own.over(top);
    files.push_back(read_kernel(table, read_name(own)));
    files.back().peak = {table.at("size", "\"beyond_cache / 4\"").formula(), optional_flag(table, "grow"),
                         optional_flag(table, "cold")};
  }
  if (!files.empty()) return files;
  for (const auto* key : {"size", "grow", "cold"}) {
    if (const auto value = top.find(key))
      value->fail("only a [peak.NAME] has this; other rows take sizes = [\"1K\", \"1M\"] and --cache cold");
  }
  return {read_kernel(top, printable(path.path.stem().string()))};
}

}  // namespace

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
