#include "clgauge/workload/kernel_instance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "clgauge/spec/array_file.hpp"
#include "clgauge/verify/compare.hpp"
#include "clgauge/verify/fill.hpp"
#include "clgauge/workload/bound_launches.hpp"

namespace clgauge {
namespace {

memory_need need_of(const kernel_file& file, const launch_plan& plan, std::size_t host_copies) {
  memory_need need;
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& declared = file.arguments[at];
    if (!declared.in_device_memory()) continue;
    const auto bytes = plan.arguments[at].bytes;
    const bool image = declared.kind == argument_kind::image;
    const auto listed = std::ranges::count_if(
        declared.expect, [](const expectation& expect) { return expect.kind >= expectation::form::kernel; });
    const auto copies = (declared.is_read() ? 1 : 0) + (declared.is_written() || image ? 1 : 0) +
                        (declared.is_written() && image ? 1 : 0);
    if (plan.arguments[at].used) need.device_buffers.insert(need.device_buffers.end(), copies + listed, bytes);
    auto in_parts = bytes;
    for (const auto& part : parts_of(declared)) in_parts += part.is_whole() ? 0 : part.bytes_in(bytes);
    need.host_bytes += bytes * host_copies + in_parts * ((declared.is_read() ? 1 : 0) + listed);
  }
  return need;
}

}  // namespace

std::shared_ptr<host_input> input_from_fill(workbench& bench, const argument& declared, const planned_argument& planned,
                                            const number_table& numbers, std::uint64_t seed) {
  // An image whose fill does not go by its shape shares that with buffers.
  auto shapeless = planned;
  const auto goes_by_shape = [](const auto& each) {
    return std::ranges::any_of(each.second.names(),
                               [](const std::string& name) { return name == "channel" || name.starts_with("pixel_"); });
  };
  if (parts_of(declared)[0].is_whole() && std::ranges::none_of(declared.fill, goes_by_shape)) shapeless.grid.reset();
  auto key = fmt::format("{} {}", buffer_key(declared, shapeless), seed);
  for (const auto& [field, source] : declared.fill) key += fmt::format(" {}={}", field, signature(source, numbers));
  return bench.input(key, planned.bytes, [&](std::span<std::byte> into) {
    if (declared.layout) std::ranges::fill(into, std::byte{});
    for (const auto& part : parts_of(declared)) {
      const scope names{numbers, {}, std::exchange(seed, seed + (std::uint64_t{1} << 32U)), {}, planned.grid};
      const auto* source = part.among(declared.fill);
      if (source == nullptr) continue;
      std::vector<std::byte> apart(part.is_whole() ? 0 : part.bytes_in(into.size()));
      fill_array(*source, names, part.type.scalar, part.is_whole() ? into : apart);
      if (!part.is_whole()) part.insert(apart, into);
    }
  });
}

work pipeline_work(const kernel_instance& instance) {
  work amount{0, instance.plan.flops, instance.plan.ops, work::timing::host};
  for (std::size_t at = 0; at < instance.inputs.size(); ++at) {
    const auto& planned = instance.plan.arguments[at];
    const bool returns = !instance.file.arguments[at].expect.empty();
    if (planned.used || returns)
      amount.bytes += static_cast<double>(planned.bytes) * ((instance.inputs[at] ? 1 : 0) + (returns ? 1 : 0));
  }
  amount.traces_every_command = true;
  amount.chosen = instance.plan.chosen;
  return amount;
}

std::string buffer_key(const argument& declared, const planned_argument& planned) {
  auto key = fmt::format("{}[{}]", name_of(declared.type.scalar), planned.bytes);
  // A buffer of floats and one of float4 share their inputs.
  if (declared.type.lanes == 3) key += " in threes";
  if (const auto& grid = planned.grid; grid)
    key += fmt::format(" {} {} {} {}", grid->channels, fmt::join(grid->extent, "x"), grid->layered,
                       declared.image.normalized);
  for (const auto& field : declared.layout ? declared.layout->fields : std::vector<record::field>{})
    key += fmt::format(" {}:{}@{}/{}", field.name, name_of(field.type), fmt::join(field.offsets, ","),
                       declared.layout->size);
  return key;
}

std::shared_ptr<host_input> part_of(workbench& bench, const std::shared_ptr<host_input>& whole,
                                    const array_part& part) {
  if (part.is_whole()) return whole;
  return bench.input(fmt::format("{} of {}", part.name, whole->key), part.bytes_in(whole->memory.size()),
                     [&](std::span<std::byte> into) { part.extract(whole->memory.bytes(), into); });
}

kernel_instance::kernel_instance(workbench& bench, const kernel_file& described, launch_plan planned,
                                 std::size_t host_copies)
    : file(described), plan(std::move(planned)), inputs(file.arguments.size()) {
  require_features(bench.device.info(), file);
  bench.reserve(need_of(file, plan, host_copies));
  // Seeds count the inputs only, so that kernels with other scalar arguments still share their arrays.
  std::uint64_t seed = 0;
  std::map<std::string, int> uses;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto& declared = file.arguments[at];
    const auto& sized = plan.arguments[at];
    if (!declared.is_read()) continue;
    if (declared.file.empty()) {
      inputs[at] = input_from_fill(bench, declared, sized, plan.numbers, seed++);
    } else {
      const array_file stored(declared.file, declared, plan.numbers, declared.origin);
      stored.require(sized.count);
      // Two inputs with the same contents are still two buffers, and the device reads both.
      const auto key = fmt::format("{} {}", buffer_key(declared, sized), stored.identity());
      inputs[at] = bench.input(fmt::format("{} {}", key, uses[key]++), sized.bytes,
                               [&](std::span<std::byte> into) { stored.read(into, array_file::role::input); });
    }
    for (const auto& part : parts_of(declared))
      arrays_[part.name] = {part.type.scalar, parts_.emplace_back(part_of(bench, inputs[at], part))->memory.bytes(),
                            part.read_error()};
  }
}

scope kernel_instance::names(std::size_t output) const {
  scope known{plan.numbers, arrays_, std::nullopt, {}, plan.arguments.at(output).grid};
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (const auto& grid = plan.arguments[at].grid; grid && inputs[at]) known.images[file.arguments[at].name] = *grid;
  }
  return known;
}

std::string kernel_instance::show(std::size_t count, const std::vector<const region*>& outputs) const {
  array_table results;
  std::map<std::string, std::vector<std::byte>> copies;
  std::size_t longest = 0;
  for (std::size_t at = 0; at < outputs.size(); ++at) {
    if (outputs[at] == nullptr) continue;
    std::vector<std::byte> start(std::min(count * file.arguments[at].element().size, outputs[at]->size()));
    if (!start.empty()) outputs[at]->read(0, start);
    for (const auto& part : parts_of(file.arguments[at])) {
      auto& copy = copies[part.name] = std::vector<std::byte>(part.bytes_in(start.size()));
      part.extract(start, copy);
      results[part.name] = {part.type.scalar, copy};
      longest = std::max(longest, std::min(count, results[part.name].size()));
    }
  }
  std::string lines;
  for (std::size_t index = 0; index < longest; ++index) {
    lines += fmt::format("[{}] {} -> {}\n", index, describe_inputs(arrays_, index), describe_inputs(results, index));
  }
  return lines;
}

}  // namespace clgauge
