#include "commands/kernel_template.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <regex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/signature.hpp"
#include "clgauge/spec/source.hpp"
#include "clgauge/spec/types.hpp"

namespace clgauge {
namespace {

/// The source from the kernel's name to the next kernel.
std::string body_of(const std::string& source, const std::string& entry) {
  std::smatch found;
  const auto begin = std::regex_search(source, found, std::regex("\\b" + entry + "\\s*\\("))
                         ? static_cast<std::size_t>(found.position())
                         : 0;
  return source.substr(begin, source.find("kernel void", begin) - begin);
}

/// Whether each use of the array after its declaration is a plain assignment to an element.
bool only_assigned(const std::string& body, const std::string& array) {
  const auto count = [&](const std::string& after) {
    const std::regex use("\\b" + array + "\\b" + after);
    return std::distance(std::sregex_iterator(body.begin(), body.end(), use), std::sregex_iterator());
  };
  const auto assignments = count(R"(\s*\[[^;=\]]{1,200}\]\s*=[^=])");
  return assignments > 0 && count("") == assignments + 1;
}

/// The dimensions that the body asks its position in. It may ask for more than this kernel uses.
std::size_t dimensions_of(const std::string& body) {
  for (const std::size_t axis : {2, 1}) {
    if (std::regex_search(body, std::regex(fmt::format(R"(get_(global|group)_id\s*\(\s*{})", axis)))) return axis + 1;
  }
  return 1;
}

std::string argument_table(const kernel_parameter& parameter, const std::string& body, const std::string& length,
                           bool likely_output) {
  const auto known = parse_type(parameter.type);
  const bool floating = !known || is_floating(known->scalar);
  const auto type = known ? name_of(*known) : "float";
  const auto remark =
      known || parameter.space == "image" ? "" : fmt::format("  # write what {} stands for", parameter.type);
  auto text = fmt::format("\n[[arg]]\nname = \"{}\"\n", parameter.name == "i" ? "i_" : parameter.name);
  if (parameter.space.empty())
    return text + fmt::format("type = \"{}\"{}\nvalue = {}\n", type, remark,
                              floating ? "2.5" : "\"n\"  # a number or an expression");
  if (parameter.space == "image")
    return text +
           fmt::format("type = \"float4[{}]\"\nspace = \"image\"\nwidth = \"n\"\nfill = \"random(-1, 1)\"\n", length);
  text += fmt::format("type = \"{}[{}]\"{}\n", type, parameter.space == "local" ? "local" : length, remark);
  if (parameter.space != "global") text += fmt::format("space = \"{}\"\n", parameter.space);
  if (parameter.space == "local") return text;
  const std::string fill = floating ? "fill = \"random(-1, 1)\"" : "fill = \"random(0, 100)\"";
  if (parameter.read_only) return text + fill + "\n";
  // A fill makes it an input too, whose bytes count towards the rate.
  text +=
      only_assigned(body, parameter.name)
          ? fmt::format("# {}  # needed if the kernel leaves part of {} as it is\n", fill, parameter.name)
          : fmt::format("{}  # counts as bytes read; remove it if the kernel only writes {}\n", fill, parameter.name);
  return text +
         (likely_output ? "# What element i holds afterwards; an input's name is its element i, and x[i + 1] another. "
                          "Or a table:\n"
                          "# { sum = \"x * y\" }, { kernel = \"simple_version\" } or { file = \"y.npy\" }.\n"
                        : "") +
         "# expect = \"...\"\n";
}

}  // namespace

std::string kernel_template(session& device, const std::filesystem::path& source, std::string entry,
                            const std::string& options, const std::filesystem::path& target) {
  const auto code = source_with_includes({source, false});
  const auto& program = device.program(code, options);
  const auto names = kernel_names(program);
  if (entry.empty() && names.size() == 1) entry = names[0];
  if (names.empty()) throw input_error(fmt::format("{} has no kernel", source.string()));
  if (entry.empty())
    throw input_error(
        fmt::format("{} has several kernels; choose one with --entry: {}", source.string(), fmt::join(names, ", ")));

  const auto parameters = parameters_of(find_kernel(program, entry, source.string()));
  const auto body = body_of(code, entry);
  const auto dimensions = dimensions_of(body);
  const auto each = [&](const std::string& word, const char* between) {
    return fmt::format("{}", fmt::join(std::vector(dimensions, word), between));
  };
  const auto work_size = [&](const std::string& extent) {
    return dimensions == 1 ? extent : "[" + each(extent, ", ") + "]";
  };
  constexpr std::array sizes{R"("1K", "1M")", "256, 1024", "32, 128"};
  constexpr std::array groups{"64", "8", "4"};

  auto text = fmt::format("source = {}\nentry = \"{}\"\n",
                          in_quotes(std::filesystem::proximate(std::filesystem::absolute(source),
                                                               std::filesystem::absolute(target).parent_path())
                                        .string()),
                          entry);
  // A macro with a whole number for its value is most likely there to be tuned.
  const std::regex numeric(R"(-D ?([A-Za-z_]\w*)=(0|[1-9]\d{0,8})(?= |$))");
  const auto fixed = trimmed(std::regex_replace(options, numeric, ""));
  const auto macros = std::regex_replace(options, numeric, "$1 = [$2]\n", std::regex_constants::format_no_copy);
  if (!fixed.empty()) text += fmt::format("options = {}\n", in_quotes(fixed));
  text += fmt::format("sizes = [{}]  # values of n\nglobal = {}\n", sizes.at(dimensions - 1), work_size("\"n\""));
  const bool has_local = std::ranges::count(parameters, "local", &kernel_parameter::space) > 0;
  text += fmt::format("{}local = {}{}\n", has_local ? "" : "# ", work_size(groups.at(dimensions - 1)),
                      has_local ? "" : "  # without it the driver chooses");
  text += "# flops = \"2 * n\"\n\n[tune]  # each key but local becomes a -D macro\n" + macros;
  text += fmt::format("# local = [{}, {}]\n", work_size(groups.at(dimensions - 1)),
                      work_size(dimensions == 1 ? "256" : (dimensions == 2 ? "16" : "8")));
  const auto last_output = std::find_if(parameters.rbegin(), parameters.rend(),
                                        [](const auto& one) { return one.space == "global" && !one.read_only; });
  for (const auto& parameter : parameters)
    text += argument_table(parameter, body, each("n", " * "),
                           last_output != parameters.rend() && &parameter == &*last_output);
  return text;
}

}  // namespace clgauge
