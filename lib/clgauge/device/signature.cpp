#include "clgauge/device/signature.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

/// CL_KERNEL_ARG_TYPE_PIPE, of OpenCL 2.0.
constexpr cl_kernel_arg_type_qualifier pipe_qualifier = 1U << 3U;

const std::map<std::string, cl_mem_object_type> image_types{{"image1d_t", CL_MEM_OBJECT_IMAGE1D},
                                                            {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER},
                                                            {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                                            {"image2d_t", CL_MEM_OBJECT_IMAGE2D},
                                                            {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                                                            {"image3d_t", CL_MEM_OBJECT_IMAGE3D}};

}  // namespace

std::vector<std::string> kernel_names(const compute::program& program) {
  return split(trimmed(program.get_info<std::string>(CL_PROGRAM_KERNEL_NAMES)), ';');
}

compute::kernel find_kernel(const compute::program& program, const std::string& entry, const std::string& origin) {
  const auto names = kernel_names(program);
  if (!std::ranges::contains(names, entry))
    throw input_error(fmt::format("{}: the source has no kernel '{}'{}", origin, entry, suggestion(entry, names)));
  return {program, entry};
}

bool has_signature(const compute::kernel& kernel) {
  std::size_t size = 0;
  return kernel.arity() == 0 || clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, 0, nullptr, &size) == CL_SUCCESS;
}

std::vector<kernel_parameter> parameters_of(const compute::kernel& kernel) {
  std::vector<kernel_parameter> parameters(kernel.arity());
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    auto& parameter = parameters[at];
    parameter.name = trimmed(kernel.get_arg_info<std::string>(at, CL_KERNEL_ARG_NAME));
    const auto type = kernel.get_arg_info<std::string>(at, CL_KERNEL_ARG_TYPE_NAME);
    parameter.type = trimmed(type.substr(0, type.find('*')));
    const auto space = kernel.get_arg_info<cl_kernel_arg_address_qualifier>(at, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL) parameter.space = "global";
    if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT) parameter.space = "constant";
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) parameter.space = "local";
    const auto qualifiers = kernel.get_arg_info<cl_kernel_arg_type_qualifier>(at, CL_KERNEL_ARG_TYPE_QUALIFIER);
    parameter.read_only = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || parameter.space == "constant";
    const auto bare = parameter.type.substr(parameter.type.rfind(' ') + 1);
    if (bare == "sampler_t") parameter.space = "sampler";
    const auto access = kernel.get_arg_info<cl_kernel_arg_access_qualifier>(at, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    if (image_types.contains(bare) || bare == "queue_t" || (qualifiers & pipe_qualifier) != 0 ||
        (bare.starts_with("image2d_") && bare.ends_with("_t") && !type.contains('*'))) {
      parameter = {parameter.name, (qualifiers & pipe_qualifier) != 0 ? "pipe" : bare, "image",
                   access == CL_KERNEL_ARG_ACCESS_READ_ONLY || access == CL_KERNEL_ARG_ACCESS_NONE};
      if (image_types.contains(bare)) parameter.image_type = image_types.at(bare);
    }
  }
  return parameters;
}

}  // namespace clgauge
