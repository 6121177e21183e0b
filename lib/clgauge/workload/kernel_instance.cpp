#include "clgauge/workload/kernel_instance.hpp"

#include <fmt/format.h>

#include "clgauge/verify/array_file.hpp"
#include "clgauge/verify/compare.hpp"
#include "clgauge/workload/bound_kernel.hpp"

namespace clgauge {

kernel_instance::kernel_instance(workbench& bench, const kernel_file& described, launch_plan planned,
                                 std::size_t host_copies)
    : file(described), plan(std::move(planned)), inputs(file.arguments.size()) {
  require_features(bench.device.info(), file);
  memory_need need;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto& declared = file.arguments[at];
    if (!declared.in_device_memory()) continue;
    const auto bytes = plan.arguments[at].bytes;
    const bool copied = declared.kind == argument_kind::image || (declared.is_read() && declared.is_written());
    const auto listed = std::ranges::count_if(
        declared.expect, [](const expectation& expect) { return expect.kind >= expectation::form::kernel; });
    need.device_buffers.insert(need.device_buffers.end(), (copied ? 2 : 1) + listed, bytes);
    need.host_bytes += bytes * (host_copies + (declared.is_read() ? 1 : 0) + listed);
  }
  bench.reserve(need);

  // Seeds count the inputs only, so that kernels with other scalar arguments still share their arrays.
  std::uint64_t seed = 0;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto& declared = file.arguments[at];
    const auto& sized = plan.arguments[at];
    if (declared.fill) {
      inputs[at] = bench.input(*declared.fill, plan.numbers, seed++, declared.type.scalar, sized.elements);
    } else if (declared.is_read()) {
      const array_file stored(declared.file, declared.type.scalar, sized.elements, declared.origin);
      inputs[at] = bench.input(stored.identity(), sized.bytes, [&](std::span<std::byte> into) { stored.read(into); });
    }
  }
}

scope kernel_instance::names() const {
  scope known{plan.numbers, {}, std::nullopt};
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (!inputs[at]) continue;
    known.arrays[file.arguments[at].name] = {file.arguments[at].type.scalar, inputs[at]->memory.bytes()};
  }
  return known;
}

std::string kernel_instance::show(std::size_t count, const std::vector<const region*>& outputs) const {
  array_table results;
  std::vector<std::vector<std::byte>> copies(outputs.size());
  std::size_t longest = 0;
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    if (outputs[at] == nullptr) continue;
    const auto type = file.arguments[at].type.scalar;
    const auto elements = std::min(count, outputs[at]->size() / size_of(type));
    copies[at].resize(elements * size_of(type));
    outputs[at]->read(0, copies[at]);
    results[file.arguments[at].name] = {type, copies[at]};
    longest = std::max(longest, elements);
  }
  const auto given = names().arrays;
  std::string lines;
  for (std::size_t index = 0; index < longest; ++index) {
    lines += fmt::format("[{}] {} -> {}\n", index, describe_inputs(given, index), describe_inputs(results, index));
  }
  return lines;
}

}  // namespace clgauge
