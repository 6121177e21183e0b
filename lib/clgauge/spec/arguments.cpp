#include "clgauge/spec/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/declarations.hpp"

namespace clgauge {
namespace {

void read_type(const toml_value& value, const reading& state, argument& made) {
  const auto text = trimmed(value.text());
  const auto bracket = text.find('[');
  auto name = trimmed(text.substr(0, bracket));
  if (state.macros.contains(name)) name = trimmed(state.macros.at(name));
  if (name.ends_with('*')) value.fail("write a buffer with its length, such as \"float[n]\"");
  if (name.starts_with("image") && name.ends_with("_t"))
    value.fail("write an image with its pixels and its width, such as: type = \"float4[n * n]\", width = \"n\"");
  if (const auto type = parse_type(name)) {
    made.type = *type;
  } else if (name == "void" && bracket != std::string::npos) {
    made.type = {scalar_type::u8};
    made.typed = typing::loose;
  } else if (text == "sampler_t" || text == "sampler") {
    made.kind = argument_kind::sampler;
  } else if (mentions_type(state.file.source + '\n' + replaced(state.file.options, "-D", " "), name)) {
    made.type_name = name;
  } else {
    value.fail(fmt::format("unknown type '{}'{}", name, suggestion(name, scalar_type_names())));
  }
  if (bracket == std::string::npos) return;
  if (!text.ends_with(']')) value.fail("expected ']' at the end, as in \"float[n]\"");
  made.kind = argument_kind::global;
  if (const auto count = trimmed(text.substr(bracket + 1, text.size() - bracket - 2)); !count.empty())
    made.count = expression(count, value.origin());
}

argument_kind read_space(const toml_value& value) {
  const std::vector<std::string> spaces{"global", "constant", "local", "image"};
  const auto found = std::ranges::find(spaces, value.text());
  if (found == spaces.end())
    value.fail(fmt::format("unknown space '{}'{}", value.text(), suggestion(value.text(), spaces)));
  return static_cast<argument_kind>(static_cast<int>(argument_kind::global) + (found - spaces.begin()));
}

void read_image_format(const toml_value& table, argument& made) {
  const auto type = made.type;
  if (!made.type_name.empty() || size_of(type.scalar) == 8 || type.lanes == 3 || type.lanes > 4)
    table.fail("an image's pixels have 1, 2 or 4 channels of char to uint, half or float, as in \"uchar4[n * n]\"");
  auto& image = made.image;
  for (const auto& [key, extent] :
       {std::pair("width", &image.width), {"height", &image.height}, {"layers", &image.layers}}) {
    if (const auto value = table.find(key)) *extent = value->formula();
  }
  if (const auto normalized = table.find("normalized")) {
    image.normalized = normalized->flag();
    if (image.normalized && (is_floating(type.scalar) || size_of(type.scalar) > 2))
      normalized->fail("only channels of char, uchar, short or ushort can be normalized");
  }
  const std::map<std::size_t, std::vector<std::string>> orders{
      {1, {"R", "A", "INTENSITY", "LUMINANCE"}}, {2, {"RG", "RA"}}, {4, {"RGBA", "BGRA", "ARGB"}}};
  const auto& known = orders.at(type.lanes);
  const auto channels = table.find("channels");
  image.channels = channels ? channels->text() : known.front();
  if (channels && !std::ranges::contains(known, image.channels))
    channels->fail(fmt::format("a pixel of {} cannot be '{}'{}", name_of(type), image.channels,
                               suggestion(image.channels, known)));
}

void read_buffer(const toml_value& table, reading& state, argument& made) {
  refuse_keys(table, {"value"}, "a buffer takes fill or file instead");
  if (const auto space = table.find("space")) {
    made.kind = read_space(*space);
  } else if (table.find("width")) {
    made.kind = argument_kind::image;
  }
  if (made.kind == argument_kind::image) {
    read_image_format(table, made);
  } else {
    refuse_keys(table, {"width", "height", "layers", "channels", "normalized"},
                "only an image has this, and an image has a width");
  }
  if (made.kind == argument_kind::constant || made.kind == argument_kind::local)
    refuse_keys(table, {"expect", "scratch"}, "only a global buffer or an image can be an output");
  if (made.kind == argument_kind::local) {
    if (!made.count) table.fail("local memory needs its length, as in \"float[local]\"");
    return refuse_keys(table, {"fill", "file"}, "local memory cannot be filled from the host");
  }
  if (const auto fill = table.find("fill")) {
    refuse_keys(table, {"file"}, "give fill or file, not both");
    made.fill = formulas_by_field(*fill);
  }
  if (const auto file = table.find("file")) made.file = state.read_array_source(*file, made.name);
  if (const auto scratch = table.find("scratch")) made.scratch = scratch->flag();
}

/// The items of a list of structs add to the same fields.
void add_values(const toml_value& value, const std::string& outer, argument& made) {
  for (const auto& [inner, leaf] : by_field(value)) {
    if (leaf.is_table()) continue;
    const auto field = fmt::format("{}{}{}", outer, outer.empty() || inner.empty() ? "" : ".", inner);
    if (leaf.is_list()) {
      for (const auto& item : leaf.items()) add_values(item, field, made);
      continue;
    }
    const auto known = std::ranges::find_if(made.value, [&](const auto& each) { return each.first == field; });
    (known != made.value.end() ? *known : made.value.emplace_back(field, std::vector<expression>{}))
        .second.push_back(leaf.formula());
  }
}

}  // namespace

void read_value(const toml_value& value, argument& made) {
  add_values(value, "", made);
  if (made.typed == typing::from_signature || !made.type_name.empty()) return;
  const auto lanes = made.value.size() == 1 && made.value[0].first.empty() ? made.value[0].second.size() : 0;
  if (lanes != 1 && lanes != made.type.lanes)
    value.fail(fmt::format("a {} takes one value, or one for each lane", name_of(made.type)));
}

argument read_argument(const toml_value& table, const std::string& name, reading& state) {
  table.allow_only({"name", "type", "value", "space", "width", "height", "layers", "channels", "normalized", "fill",
                    "file", "expect", "tolerance", "scratch", "order"});
  argument made{name, table.line()};
  read_type(table.at("type", "\"float[n]\""), state, made);
  if (made.kind == argument_kind::global) {
    read_buffer(table, state, made);
    return made;
  }
  refuse_keys(table,
              {"space", "width", "height", "layers", "channels", "normalized", "fill", "file", "expect", "tolerance",
               "scratch", "order"},
              "only a buffer has this; write its type with a length, such as \"float[n]\"");
  const auto* example =
      made.kind == argument_kind::sampler ? "\"CLK_ADDRESS_CLAMP_TO_EDGE\"" : (name == "n" ? "\"n\"" : "1");
  read_value(table.at("value", example), made);
  return made;
}

void require_roles(const kernel_file& file, const std::string& origin) {
  for (const auto& each : file.arguments) {
    if (!each.in_device_memory()) continue;
    if (!each.is_read() && !each.is_written()) {
      throw input_error(fmt::format(
          "{}: '{}' has no input and no reference. For an output add its value, such as: expect = \"a * x + y\". "
          "For an input add: fill = \"random(-1, 1)\". For what one launch hands to the next: scratch = true",
          each.origin, each.name));
    }
    if (!each.count && each.file.empty() && (each.expect.empty() || each.expect[0].file.empty()))
      throw input_error(fmt::format("{}: '{}' has no file to take its length from; write one, as in \"float[n]\"",
                                    each.origin, each.name));
  }
  if (std::ranges::all_of(file.arguments, [](const argument& each) { return each.expect.empty(); })) {
    throw input_error(origin +
                      ": the kernel has no reference, so it cannot be checked. Add a key to its output, such as: "
                      "expect = \"a * x + y\"");
  }
}

}  // namespace clgauge
