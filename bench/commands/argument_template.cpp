#include "commands/argument_template.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// Whether each use of the array after its declaration is a plain assignment to an element.
bool only_assigned(const std::string& body, const std::string& array) {
  const auto count = [&](const std::string& after) {
    const std::regex use("\\b" + array + "\\b" + after);
    return std::distance(std::sregex_iterator(body.begin(), body.end(), use), std::sregex_iterator());
  };
  const auto assignments = count(R"(\s*\[[^;=\]]{1,200}\]\s*=[^=])");
  return assignments > 0 && count("") == assignments + 1;
}

/// One value, or a table with one for each field.
std::string for_each_field(const record& layout, const std::string& floating, const std::string& whole) {
  std::vector<std::string> fields;
  fields.reserve(layout.fields.size());
  for (const auto& field : layout.fields)
    fields.push_back((field.name.empty() ? "" : field.name + " = ") + (is_floating(field.type) ? floating : whole));
  return layout.arithmetic() ? fields[0] : fmt::format("{{ {} }}", fmt::join(fields, ", "));
}

std::string fill_for(const record& layout) { return for_each_field(layout, "\"random(-1, 1)\"", "\"random(0, 100)\""); }

argument_template image_template(const kernel_parameter& parameter, const std::string& body) {
  value_type pixel{scalar_type::f32, 4};
  for (const auto& [suffix, type] :
       {std::pair("i", scalar_type::i32), {"ui", scalar_type::u32}, {"h", scalar_type::f16}}) {
    if (std::regex_search(body, std::regex(fmt::format(R"(_image{}\s*\(\s*{}\b)", suffix, parameter.name))))
      pixel.scalar = type;
  }
  const bool layered = parameter.type.contains("array");
  const auto pixels = fmt::format("{}{}", fmt::join(std::vector<std::string>(image_dimensions(parameter), "n"), " * "),
                                  layered ? " * 4" : "");
  argument_template made{{{"type", fmt::format("\"{}[{}]\"", name_of(pixel), pixels),
                           "or such as float, or uchar4 with normalized = true"},
                          {"width", "\"n\""}}};
  if (image_dimensions(parameter) == 3) made.lines.push_back({"height", "\"n\""});
  if (layered) made.lines.push_back({"layers", "4"});
  made.written = made.only_written = !parameter.read_only;
  if (parameter.read_only) made.lines.push_back({"fill", fill_for(record::of(pixel))});
  return made;
}

}  // namespace

std::size_t image_dimensions(const kernel_parameter& parameter) {
  return parameter.image_type != 0 ? static_cast<std::size_t>(parameter.type.at(std::string_view("image").size()) - '0')
                                   : 0;
}

argument_template template_for(workbench& bench, const program_text& program, const kernel_parameter& parameter,
                               const std::string& body, const std::string& length) {
  const auto origin = fmt::format("the argument '{}'", parameter.name);
  if (!parameter.can_be_passed())
    throw input_error(fmt::format("{} has the type {}, which kernel files cannot pass", origin, parameter.type));
  if (parameter.space == "image") return image_template(parameter, body);
  const std::string sampler = "\"CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST\"";
  if (parameter.space == "sampler") return {.lines = {{"type", "\"sampler_t\""}, {"value", sampler}}, .value = sampler};
  const auto known = parse_type(parameter.type == "void" ? "uchar" : parameter.type);
  const auto layout = known ? record::of(*known) : *layout_of(bench, program, parameter.type, origin);
  const auto type = known ? name_of(*known) : parameter.type;
  if (!parameter.is_pointer()) {
    const bool counts = layout.arithmetic() && size_of(layout.fields[0].type) >= 4;
    const auto value = for_each_field(layout, "2.5", counts ? "\"n\"" : "1");
    return {.lines = {{"type", in_quotes(type)}, {"value", value, value == "\"n\"" ? "a number or an expression" : ""}},
            .value = value};
  }
  argument_template made{{{"type", fmt::format("\"{}[{}]\"", type, parameter.space == "local" ? "local" : length)}}};
  if (parameter.space != "global") made.lines.push_back({"space", in_quotes(parameter.space)});
  if (parameter.space == "local") return made;
  made.written = !parameter.read_only;
  made.only_written = made.written && only_assigned(body, parameter.name);
  auto& fill = made.lines.emplace_back(template_line{"fill", fill_for(layout), "", made.only_written});
  // A fill makes it an input too, whose bytes count towards the rate.
  if (made.only_written) {
    fill.remark = fmt::format("needed if the kernel leaves part of {} as it is", parameter.name);
  } else if (made.written) {
    fill.remark = "counts as bytes read; remove it if the kernel only writes " + parameter.name;
  }
  return made;
}

}  // namespace clgauge
