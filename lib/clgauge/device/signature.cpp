#include "clgauge/device/signature.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {

std::vector<std::string> kernel_names(const compute::program& program) {
  return split(trimmed(program.get_info<std::string>(CL_PROGRAM_KERNEL_NAMES)), ';');
}

compute::kernel find_kernel(const compute::program& program, const std::string& entry, const std::string& origin) {
  const auto names = kernel_names(program);
  if (std::ranges::count(names, entry) == 0)
    throw input_error(fmt::format("{}: the source has no kernel '{}'{}", origin, entry, suggestion(entry, names)));
  return {program, entry};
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
    if (parameter.type.ends_with("image2d_t")) parameter.space = "image";
    const auto qualifiers = kernel.get_arg_info<cl_kernel_arg_type_qualifier>(at, CL_KERNEL_ARG_TYPE_QUALIFIER);
    parameter.read_only =
        (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || parameter.space == "constant" || parameter.space == "image";
  }
  return parameters;
}

}  // namespace clgauge
