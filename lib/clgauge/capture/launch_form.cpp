#include "clgauge/capture/launch_form.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "clgauge/base/text.hpp"
#include "clgauge/workload/signature_check.hpp"

namespace clgauge {
namespace {

using role = buffer_form::role;

argument pixel_of(const captured_image& image) {
  for (const auto& [channels, order] : channel_orders()) {
    for (int scalar = 0; scalar <= static_cast<int>(scalar_type::f32) && order == image.channel_order; ++scalar) {
      for (const bool normalized : {false, true}) {
        argument pixel{.type = {static_cast<scalar_type>(scalar), channels.size() > 4 ? 1 : channels.size()},
                       .image = {.channels = channels, .normalized = normalized}};
        if ((!normalized || scalar < 4) && format_of(pixel).image_channel_data_type == image.channel_type) return pixel;
      }
    }
  }
  throw std::runtime_error(fmt::format("it gets an image of a format that kernel files lack: order {:#x}, type {:#x}",
                                       image.channel_order, image.channel_type));
}

void describe_image(const captured_image& image, buffer_form& form) {
  const auto pixel = pixel_of(image);
  form.type = name_of(pixel.type);
  form.element = pixel.element().size;
  form.image_keys = fmt::format("width = {}\n", image.extent[0]);
  if (image.type == CL_MEM_OBJECT_IMAGE3D) form.image_keys += fmt::format("height = {}\n", image.extent[1]);
  if (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY || image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    form.image_keys += fmt::format("layers = {}\n", image.extent[image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]);
  form.image_keys +=
      fmt::format("channels = \"{}\"\n{}", pixel.image.channels, pixel.image.normalized ? "normalized = true\n" : "");
}

std::string untyped_text(const captured_argument& given) {
  if (given.memory) return {};
  if (const auto& state = given.sampler) {
    return fmt::format("\"CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{} | CLK_FILTER_{}\"",
                       (*state)[0] != 0 ? "TRUE" : "FALSE",
                       std::array{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}.at((*state)[1]),
                       (*state)[2] != 0 ? "LINEAR" : "NEAREST");
  }
  if (!given.value.empty()) return fmt::format("\"hex:{}\"", given.value);
  return given.size == sizeof(cl_mem) ? "\"NULL\"" : fmt::format("\"local[{}]\"", given.size);
}

std::string buffer_text(const captured_memory& memory, const buffer_form& form) {
  auto text =
      fmt::format("\n[buffers.{}]{}\ntype = \"{}[{}]\"\n{}", form.name, form.remark.empty() ? "" : "  # " + form.remark,
                  form.type, memory.bytes / form.element, form.image_keys);
  if (form.has_input) text += fmt::format("file = \"{}\"\n", memory.before);
  if (form.use == role::unchecked) text += "scratch = true\n";
  if (form.use != role::output) return text;
  text += fmt::format("expect = {{ file = \"{}\" }}\n", memory.after);
  if (form.any_order) text += "order = \"any\"\n";
  if (form.tolerance > 0) text += fmt::format("tolerance = {{ absolute = {:.2e} }}\n", form.tolerance);
  return text;
}

std::string memory_text(const captured_argument& given, const captured_memory& memory, const buffer_form& form) {
  if (given.size == memory.bytes) return in_quotes(form.name);
  return fmt::format("\"{}[{}:{}]\"", form.name, given.first / form.element, (given.first + given.size) / form.element);
}

}  // namespace

launch_form untyped_form(const captured_launch& launch) {
  launch_form form;
  for (const auto& memory : launch.memories) {
    auto& buffer = form.buffers.emplace_back(buffer_form{fmt::format("buffer{}", form.buffers.size() + 1)});
    if (memory.image) describe_image(*memory.image, buffer);
    if (memory.after != memory.before) buffer.use = memory.after.empty() ? role::unchecked : role::output;
  }
  for (const auto& given : launch.arguments) form.arguments.push_back({untyped_text(given)});
  return form;
}

std::string kernel_file_text(const captured_launch& launch, const launch_form& form) {
  auto text =
      "# A captured launch. Its files hold the application's inputs, and the outputs that the application got.\n" +
      launch.program;
  text += fmt::format("sizes = [{}]\nglobal = {}\n", std::ranges::fold_left(launch.global, 1UZ, std::multiplies()),
                      launch.global);
  if (!launch.local.empty()) text += fmt::format("local = {}\n", launch.local);
  text += "bytes = 0  # for a rate, give what one launch moves, or its flops\n";
  for (std::size_t at = 0; at < form.buffers.size(); ++at) text += buffer_text(launch.memories[at], form.buffers[at]);
  text += fmt::format("\n[[launch]]\nentry = {}\n", in_quotes(launch.entry));
  if (std::ranges::count(launch.offset, 0) < std::ssize(launch.offset))
    text += fmt::format("offset = {}\n", launch.offset);
  text += "args = [\n";
  for (std::size_t at = 0; at < launch.arguments.size(); ++at) {
    const auto& given = launch.arguments[at];
    const auto& own = form.arguments[at];
    const auto item =
        given.memory ? memory_text(given, launch.memories[*given.memory], form.buffers[*given.memory]) : own.text;
    text += fmt::format("  {},{}\n", item,
                        own.name.empty() || item == in_quotes(own.name) ? "" : "  # " + printable(own.name));
  }
  return text + "]\n";
}

}  // namespace clgauge
