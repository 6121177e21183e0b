#include "clgauge/device/program_build.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/program_forms.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/build_log.hpp"

namespace clgauge {
namespace {

template <typename Step>
compute::program from_source(const compute::context& context, const std::string& source, Step step) {
  auto program = compute::program::create_with_source(source, context);
  try {
    step(program);
  } catch (const compute::opencl_error& error) {
    throw build_error(
        fmt::format("the build failed ({}):\n{}", error.what(), relocate(trimmed(program.build_log()), source)));
  }
  return program;
}

compute::program from_binary(const compute::context& context, const device_info& device, std::string_view text) {
  const auto name = text.substr(0, text.find('\n'));
  if (!device.is_called(std::string(name))) throw unsupported(fmt::format("the binary is for the device {}", name));
  text.remove_prefix(name.size() + 1);
  try {
    auto program =
        compute::program::create_with_binary(reinterpret_cast<const unsigned char*>(text.data()), text.size(), context);
    program.build();
    return program;
  } catch (const compute::opencl_error& error) {
    throw unsupported(fmt::format("this driver refuses the binary: {}", error.what()));
  }
}

compute::program from_units(const compute::context& context, std::string text, const std::string& options) {
  std::vector<compute::program> units;
  text += std::string(end_of_unit) + '\n';
  for (std::size_t first = 0; first < text.size();) {
    const auto mark = text.find(end_of_unit, first), own = mark + end_of_unit.size(), next = text.find('\n', own) + 1;
    units.push_back(from_source(context, text.substr(first, mark - first), [&](compute::program& unit) {
      unit.compile(options + " " + text.substr(own, next - 1 - own));
    }));
    first = next;
  }
  try {
    return compute::program::link(units, context);
  } catch (const compute::opencl_error& error) {
    throw build_error(fmt::format("linking failed: {}", error.what()));
  }
}

}  // namespace

compute::program build_program(const compute::context& context, const device_info& device, const std::string& text,
                               const std::string& options) {
  if (text.starts_with(start_of_binary))
    return from_binary(context, device, std::string_view(text).substr(start_of_binary.size()));
  auto all_options = "-cl-kernel-arg-info " + options;
  if (device.nvidia_capability > 0) all_options += fmt::format(" -DCLGAUGE_NVIDIA={}", device.nvidia_capability);
  if (text.contains(end_of_unit)) return from_units(context, text, all_options);
  return from_source(context, text, [&](compute::program& program) { program.build(all_options); });
}

}  // namespace clgauge
