#include "commands/kernel_template.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <regex>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/source.hpp"
#include "commands/argument_template.hpp"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

/// A source with more is a library.
constexpr std::size_t longest_guessed_sequence = 8;
constexpr const char* expect_advice =
    "# What element i holds afterwards; an input's name is its element i, and x[i + 1] another. Or a table:\n"
    "# { sum = \"x * y\" }, { kernel = \"simple_version\" } or { file = \"y.npy\" }.\n";

std::size_t place_of(const std::string& source, const std::string& entry) {
  std::smatch found;
  return std::regex_search(source, found, std::regex("\\b" + entry + "\\s*\\("))
             ? static_cast<std::size_t>(found.position())
             : 0;
}

/// The dimensions that the body asks its position in. It may ask for more than this kernel uses.
std::size_t dimensions_of(const std::string& body) {
  for (const std::size_t axis : {2, 1}) {
    if (std::regex_search(body, std::regex(fmt::format(R"(get_(global|group)_id\s*\(\s*{})", axis)))) return axis + 1;
  }
  return 1;
}

struct kernel_outline {
  std::string entry;
  std::string body;  ///< from its name to the next kernel
  std::vector<kernel_parameter> parameters;
  std::size_t dimensions = 1;
};

std::string work_size(std::size_t dimensions, const std::string& extent) {
  return dimensions == 1 ? extent : fmt::format("[{}]", fmt::join(std::vector(dimensions, extent), ", "));
}

std::string usual_group(std::size_t dimensions) {
  return work_size(dimensions, std::array{"64", "8", "4"}.at(dimensions - 1));
}

std::string length_for(const kernel_outline& kernel) {
  return fmt::format("{}", fmt::join(std::vector<std::string>(kernel.dimensions, "n"), " * "));
}

bool has_local_memory(const kernel_outline& kernel) {
  return std::ranges::contains(kernel.parameters, "local", &kernel_parameter::space);
}

std::string name_for(const kernel_parameter& parameter) { return parameter.name == "i" ? "i_" : parameter.name; }

std::string text_of(const std::vector<template_line>& lines) {
  std::string text;
  for (const auto& line : lines)
    text += fmt::format("{}{} = {}{}\n", line.commented_out ? "# " : "", line.key, line.value,
                        line.remark.empty() ? "" : "  # " + line.remark);
  return text;
}

/// Kernels that take the same arguments are versions of one, and not steps.
void require_a_sequence(const std::vector<kernel_outline>& kernels, const fs::path& source) {
  std::set<std::string> signatures;
  std::vector<std::string> names;
  for (const auto& kernel : kernels) {
    std::string signature;
    for (const auto& parameter : kernel.parameters) signature += parameter.name + " ";
    signatures.insert(signature);
    names.push_back(kernel.entry);
  }
  if (signatures.size() < kernels.size() || kernels.size() > longest_guessed_sequence) {
    throw input_error(fmt::format("{} has several kernels; choose one, or several in their order, with --entry: {}",
                                  source.string(), fmt::join(names, ", ")));
  }
}

class template_writer {
 public:
  template_writer(workbench& bench, const program_text& program) : bench_(bench), program_(program) {}

  [[nodiscard]] std::string one_launch(const kernel_outline& kernel, const std::string& macros) const {
    const auto dimensions = kernel.dimensions;
    const bool has_local = has_local_memory(kernel);
    auto text =
        text_of({{"global", work_size(dimensions, "\"n\"")},
                 {"local", usual_group(dimensions), has_local ? "" : "without it the driver chooses", !has_local}});
    text += "# flops = \"2 * n\"\n\n[tune]  # each key but local becomes a -D macro\n" + macros;
    text += fmt::format("# local = [{}, {}]\n", usual_group(dimensions),
                        work_size(dimensions, std::array{"256", "16", "8"}.at(dimensions - 1)));
    for (const auto& parameter : kernel.parameters) {
      const auto made = template_for(bench_, program_, parameter, kernel.body, length_for(kernel));
      text += fmt::format("\n[[arg]]\nname = \"{}\"\n{}", name_for(parameter), text_of(made.lines));
      if (made.written) text += "# expect = \"...\"\n";
    }
    return with_advice(text);
  }

  /// Parameters of one name are taken for one buffer. What a later kernel reads is scratch.
  [[nodiscard]] std::string sequence(const std::vector<kernel_outline>& kernels, const std::string& macros) const {
    std::vector<shared_buffer> buffers;
    std::string launches;
    for (const auto& kernel : kernels) {
      std::vector<std::string> passed;
      for (const auto& parameter : kernel.parameters) {
        const auto made = template_for(bench_, program_, parameter, kernel.body, length_for(kernel));
        if (!made.value.empty() || parameter.space == "local") {
          passed.push_back(made.value.empty() ? "\"local[local]\"" : made.value);
        } else {
          passed.push_back(in_quotes(share(buffers, name_for(parameter), made)));
        }
      }
      const bool has_local = has_local_memory(kernel);
      launches +=
          "\n[[launch]]\n" + text_of({{"entry", in_quotes(kernel.entry)},
                                      {"global", work_size(kernel.dimensions, "\"n\"")},
                                      {"local", usual_group(kernel.dimensions), "", !has_local},
                                      {"args", fmt::format("[{}]", fmt::join(passed, ", ")), names_of(kernel)}});
    }
    auto text = "# flops = \"2 * n\"\n\n[tune]  # each key becomes a -D macro\n" + macros;
    for (auto& buffer : buffers) {
      std::erase_if(buffer.first.lines, [](const template_line& line) { return line.key == "space"; });
      text += fmt::format("\n[buffers.{}]\n{}", buffer.name, text_of(buffer.first.lines));
      if (buffer.written) text += buffer.last_written ? "# expect = \"...\"\n" : "scratch = true\n";
    }
    return with_advice(text) + launches;
  }

 private:
  struct shared_buffer {
    std::string name;
    argument_template first;
    bool written = false, last_written = false;
  };

  /// Returns its name, which is another if a buffer of another type has the parameter's.
  static std::string share(std::vector<shared_buffer>& buffers, std::string name, const argument_template& made) {
    const auto element_of = [](const argument_template& each) {
      return each.lines[0].value.substr(0, each.lines[0].value.find('['));
    };
    auto known = buffers.end();
    while ((known = std::ranges::find(buffers, name, &shared_buffer::name)) != buffers.end() &&
           element_of(known->first) != element_of(made))
      name += "_";
    auto& buffer = known != buffers.end() ? *known : buffers.emplace_back(shared_buffer{name, made});
    buffer.written = buffer.written || made.written;
    buffer.last_written = made.written;
    return name;
  }

  static std::string names_of(const kernel_outline& kernel) {
    std::string names;
    for (const auto& parameter : kernel.parameters) names += (names.empty() ? "" : ", ") + parameter.name;
    return names;
  }

  static std::string with_advice(std::string text) {
    if (const auto last = text.rfind("# expect ="); last != std::string::npos) text.insert(last, expect_advice);
    return text;
  }

  workbench& bench_;
  const program_text& program_;
};

std::string sizes_for(const std::vector<kernel_outline>& kernels) {
  std::size_t dimensions = 1;
  for (const auto& kernel : kernels) {
    dimensions = std::max(dimensions, kernel.dimensions);
    // No image is a million pixels wide.
    for (const auto& parameter : kernel.parameters)
      dimensions =
          std::max(dimensions, parameter.image_type != 0 ? std::max<std::size_t>(image_dimensions(parameter), 2) : 0);
  }
  return std::array{R"(["1K", "1M"])", "[256, 1024]", "[32, 128]"}.at(dimensions - 1);
}

}  // namespace

std::string kernel_template(workbench& bench, const std::vector<fs::path>& sources, std::vector<std::string> entries,
                            const std::string& options, const fs::path& target) {
  const auto folder = fs::absolute(target).parent_path();
  const auto from_target = [&](const fs::path& path) { return fs::proximate(fs::absolute(path), folder).string(); };
  std::vector<source_path> paths;
  std::vector<std::string> named;
  named.reserve(sources.size());
  for (const auto& source : sources)
    named.push_back(in_quotes(from_target(paths.emplace_back(source_path{source}).path)));
  auto resolved = options;
  const auto directories = resolve_include_options(resolved, {});
  const auto code = joined_sources(paths, directories);
  const program_text program{code, resolved};
  const auto built = bench.device.program(code, resolved);

  const bool guessed = entries.empty();
  if (guessed) {
    entries = kernel_names(built);
    std::ranges::stable_sort(entries, {}, [&](const std::string& entry) { return place_of(code, entry); });
  }
  if (entries.empty()) throw input_error(fmt::format("{} has no kernel", sources.back().string()));
  std::vector<kernel_outline> kernels;
  for (const auto& entry : entries) {
    auto parameters = parameters_of(find_kernel(built, entry, sources.back().string()));
    const auto begin = place_of(code, entry);
    const auto body =
        code.substr(begin, std::min(code.find("kernel void", begin), code.find("kernel\n", begin)) - begin);
    kernels.push_back({entry, body, std::move(parameters), dimensions_of(body)});
  }
  if (guessed) require_a_sequence(kernels, sources.back());

  // A macro with a whole number for its value is most likely there to be tuned.
  const std::regex numeric(R"(-D ?([A-Za-z_]\w*)=(0|[1-9]\d{0,8})(?= |$))");
  auto fixed = trimmed(std::regex_replace(std::regex_replace(resolved, std::regex(R"((^| )-I\S+)"), ""), numeric, ""));
  for (const auto& directory : directories) fixed = trimmed(fmt::format("{} -I '{}'", fixed, from_target(directory)));
  const auto macros = std::regex_replace(resolved, numeric, "$1 = [$2]\n", std::regex_constants::format_no_copy);

  std::vector<template_line> head{
      {"source", named.size() == 1 ? named[0] : fmt::format("[{}]", fmt::join(named, ", "))}};
  if (kernels.size() == 1) head.push_back({"entry", in_quotes(entries[0])});
  if (!fixed.empty()) head.push_back({"options", in_quotes(fixed)});
  head.push_back({"sizes", sizes_for(kernels), "values of n"});
  const template_writer writer(bench, program);
  return text_of(head) +
         (kernels.size() == 1 ? writer.one_launch(kernels[0], macros) : writer.sequence(kernels, macros));
}

}  // namespace clgauge
