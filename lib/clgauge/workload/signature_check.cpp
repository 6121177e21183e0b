#include "clgauge/workload/signature_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "clgauge/base/error.hpp"
#include "clgauge/workload/type_probe.hpp"

namespace clgauge {
namespace {

std::string space_of(const argument& declared) {
  constexpr std::array spaces{"", "global", "constant", "local", "image", "sampler"};
  return spaces.at(std::to_underlying(declared.kind));
}

std::string describe(const std::string& space, const std::string& type) {
  if (space == "image") return type.empty() ? "an image" : "an " + type;
  if (space == "sampler") return "a sampler_t";
  return space.empty() ? "a " + type : fmt::format("a {} pointer to {}", space, type);
}

std::string describe(const argument& declared) {
  if (declared.typed == typing::from_signature || !declared.value_bytes.empty())
    return declared.kind == argument_kind::value
               ? (declared.typed == typing::exact ? "a " + name_of(declared.type) : "a value")
               : "a pointer";
  const auto type =
      declared.layout ? "a struct" : (declared.type_name.empty() ? name_of(declared.type) : declared.type_name);
  return describe(space_of(declared), declared.kind == argument_kind::image ? "" : type);
}

std::string advice(const argument& declared, const kernel_parameter& parameter) {
  if (parameter.space == "sampler") return "; write: type = \"sampler_t\", value = \"CLK_ADDRESS_CLAMP_TO_EDGE\"";
  if (parameter.space == "image") return "; an image has a width, as in: type = \"float4[n * n]\", width = \"n\"";
  if (declared.typed != typing::exact) return parameter.space == "local" ? "; write \"local[COUNT]\"" : "";
  if (!parameter.is_pointer() || declared.kind == argument_kind::value || declared.kind == argument_kind::sampler)
    return "";
  return fmt::format("; write: space = \"{}\"", parameter.space);
}

bool fits_space(const argument& declared, const kernel_parameter& parameter, bool spelt_out) {
  const auto space = space_of(declared);
  if (space == parameter.space) return true;
  if (declared.typed != typing::exact && space.empty())
    return parameter.space == "sampler" || (!declared.value_bytes.empty() && declared.typed == typing::from_signature);
  return !spelt_out && (space == "global" || space == "constant") &&
         (parameter.space == "global" || parameter.space == "constant");
}

}  // namespace

const std::map<std::string, cl_channel_order>& channel_orders() {
  static const std::map<std::string, cl_channel_order> orders{
      {"R", CL_R},      {"A", CL_A},   {"INTENSITY", CL_INTENSITY}, {"LUMINANCE", CL_LUMINANCE},
      {"RG", CL_RG},    {"RA", CL_RA}, {"RGBA", CL_RGBA},           {"BGRA", CL_BGRA},
      {"ARGB", CL_ARGB}};
  return orders;
}

cl_image_format format_of(const argument& image) {
  // In the order of scalar_type.
  constexpr std::array<cl_channel_type, 4> normalized{CL_SNORM_INT8, CL_UNORM_INT8, CL_SNORM_INT16, CL_UNORM_INT16};
  constexpr std::array<cl_channel_type, 10> plain{
      CL_SIGNED_INT8, CL_UNSIGNED_INT8, CL_SIGNED_INT16, CL_UNSIGNED_INT16, CL_SIGNED_INT32, CL_UNSIGNED_INT32, 0, 0,
      CL_HALF_FLOAT,  CL_FLOAT};
  const auto type = static_cast<std::size_t>(image.type.scalar);
  return {channel_orders().at(image.image.channels), image.image.normalized ? normalized.at(type) : plain.at(type)};
}

std::vector<kernel_parameter> assumed_parameters(const launch_plan& plan, const planned_launch& launch,
                                                 std::size_t count) {
  std::vector<kernel_parameter> parameters(count);
  for (std::size_t at = 0; at < std::min(count, launch.arguments.size()); ++at) {
    const auto& passed = launch.arguments[at];
    const auto& declared = *passed.declared;
    auto& own = parameters[at] = {declared.name, "", space_of(declared), !declared.is_written()};
    if (declared.kind == argument_kind::value && declared.name.starts_with("CLK_")) own.space = "sampler";
    if (const auto grid = passed.buffer ? plan.arguments[*passed.buffer].grid : std::nullopt) {
      const bool deep = grid->extent[2] > 1 && !grid->layered;
      own.type = grid->layered ? "image2d_array_t" : (deep ? "image3d_t" : "image2d_t");
      own.image_type =
          grid->layered ? CL_MEM_OBJECT_IMAGE2D_ARRAY : (deep ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D);
    }
  }
  return parameters;
}

signature_check::signature_check(workbench& bench, const kernel_file& file, std::size_t n, const planned_launch& launch,
                                 const std::vector<kernel_parameter>& parameters)
    : bench_(bench), file_(file), n_(n), launch_(launch), parameters_(parameters) {
  if (parameters.size() != launch.arguments.size()) {
    std::vector<std::string> names;
    names.reserve(parameters.size());
    for (const auto& parameter : parameters) names.push_back(parameter.name);
    throw input_error(fmt::format("{}: {} takes {} arguments ({}), but {} gives it {}", launch.step->origin,
                                  launch.step->entry, parameters.size(), fmt::join(names, ", "),
                                  launch.step->spelt_out ? "the file" : "its launch", launch.arguments.size()));
  }
  for (std::size_t at = 0; at < parameters.size(); ++at) check(at);
}

void signature_check::refuse(std::size_t at, const std::string& given, const std::string& wanted) const {
  const auto& declared = *launch_.arguments[at].declared;
  const auto name = declared.name.empty() ? "it" : "'" + declared.name + "'";
  throw input_error(fmt::format("{}: {}{} {} here, but argument {} of {}, '{}', {}", declared.origin,
                                declared.typed == typing::exact ? "type: " : "", name, given, at + 1,
                                launch_.step->entry, parameters_[at].name, wanted));
}

void signature_check::check(std::size_t at) const {
  const auto& parameter = parameters_[at];
  const auto& declared = *launch_.arguments[at].declared;
  const auto mismatch = [&](const std::string& more) {
    refuse(at, "is " + describe(declared), "is " + describe(parameter.space, parameter.type) + more);
  };
  if (!parameter.can_be_passed() && declared.value_bytes.empty())
    refuse(at, "is " + describe(declared),
           fmt::format("has the type {}, which kernel files cannot pass", parameter.type));
  if (!fits_space(declared, parameter, launch_.step->spelt_out)) mismatch(advice(declared, parameter));
  if (declared.kind == argument_kind::image && !parameter.read_only &&
      !file_.arguments[launch_.arguments[at].buffer.value()].is_written())
    refuse(at, "is only an input", "is an image that the kernel writes; give it an expect, or scratch = true");
  if (parameter.space == "image" || parameter.space == "sampler") return;
  // Through a pointer to bytes, a kernel may reach any wider type.
  const bool to_bytes = parameter.is_pointer() && (parameter.type == "char" || parameter.type == "uchar");
  if (to_bytes && record::of({declared.type.scalar}).size > 1) return;
  const auto type = parse_type(parameter.type);
  if (declared.layout && !type && parameter.type != "void") require_size(at, declared.layout->size);
  // A pointer to a typedef is taken on trust. A buffer of floats may be read through a pointer to float4.
  if (declared.typed != typing::exact || !type || declared.layout || !declared.type_name.empty()) return;
  if (parameter.space.empty() ? *type != declared.type : type->scalar != declared.type.scalar) mismatch("");
}

record signature_check::layout(const std::string& type, std::size_t at) const {
  const auto known = parse_type(type);
  return known ? record::of(*known)
               : *layout_of(bench_, program_of(file_, bench_.facts, n_), type, launch_.arguments[at].declared->origin);
}

std::size_t signature_check::parameter_size(std::size_t at) const {
  return size_on_device(bench_, program_of(file_, bench_.facts, n_), parameters_[at].type);
}

void signature_check::require_size(std::size_t at, std::size_t bytes) const {
  const auto& type = parameters_[at].type;
  const auto wanted = parameter_size(at);
  if (bytes == wanted || !program_of(file_, bench_.facts, n_).knows(type)) return;
  const bool pointer = parameters_[at].is_pointer();
  refuse(at, fmt::format("has {}{} bytes", pointer ? "elements of " : "", bytes),
         fmt::format("is {} of {} bytes{}", describe(parameters_[at].space, type), wanted,
                     launch_.arguments[at].declared->value_bytes.empty()
                         ? fmt::format("; write: type = \"{}{}\"", type, pointer ? "[...]" : "")
                         : ""));
}

std::vector<std::byte> signature_check::value(std::size_t at) const {
  const auto& passed = launch_.arguments[at];
  const auto& declared = *passed.declared;
  if (!declared.value_bytes.empty()) {
    if (parameters_[at].space.empty()) require_size(at, declared.value_bytes.size());
    return declared.value_bytes;
  }
  if (declared.typed == typing::from_signature)
    return value_bytes(declared, passed.value, layout(parameters_[at].type, at));
  const auto own = declared.type_name.empty() ? record::of(declared.type) : layout(declared.type_name, at);
  if (declared.type_name != parameters_[at].type) require_size(at, own.size);
  return value_bytes(declared, passed.value, own);
}

std::size_t signature_check::local_bytes(std::size_t at) const {
  const auto& passed = launch_.arguments[at];
  const auto& declared = *passed.declared;
  if (declared.typed == typing::from_signature) return passed.length * parameter_size(at);
  return passed.length * (declared.type_name.empty()
                              ? declared.element().size
                              : size_on_device(bench_, program_of(file_, bench_.facts, n_), declared.type_name));
}

image_description signature_check::image(std::size_t at, const pixel_grid& grid) const {
  const auto& declared = *launch_.arguments[at].declared;
  const auto& parameter = parameters_[at];
  image_description image{parameter.image_type, format_of(declared), grid.extent, declared.element().size};
  const bool is_array = parameter.type.contains("array");
  const bool has_rows = !parameter.type.starts_with("image1d");
  const bool has_depth = image.type == CL_MEM_OBJECT_IMAGE3D;
  const auto* needs = has_depth ? "a width and a height, and more than one plane"
                                : (is_array ? (has_rows ? "a width and layers" : "layers of one row")
                                            : (has_rows ? "just a width" : "one row"));
  if (is_array != grid.layered || (!has_rows && grid.extent[1] > 1) ||
      (!is_array && has_depth != (grid.extent[2] > 1)) || (has_rows && !declared.image.width))
    refuse(at, fmt::format("is an image of {} pixels", fmt::join(grid.extent, " x ")),
           fmt::format("is an {}, which has {}", parameter.type, needs));
  if (is_array && !has_rows) std::swap(image.extent[1], image.extent[2]);
  image.require_support(
      bench_.device, declared.is_written() ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
      fmt::format("{}, an {} of {}{} in {},", declared.name, parameter.type,
                  declared.image.normalized ? "normalized " : "", name_of(declared.type), declared.image.channels));
  return image;
}

}  // namespace clgauge
