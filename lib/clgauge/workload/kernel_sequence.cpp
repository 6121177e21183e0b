#include "clgauge/workload/kernel_sequence.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/device/signature.hpp"
#include "clgauge/verify/listed.hpp"

namespace clgauge {

kernel_sequence::kernel_sequence(workbench& bench, const std::string& source, const std::string& options)
    : bench_(bench), program_(bench.device.program(source, options)) {
  amount.flop_type = "fp32";
}

compute::buffer kernel_sequence::add_scratch(const std::string& name, std::size_t bytes) {
  if (bytes == 0) throw input_error(fmt::format("the buffer {} is empty", name));
  need_.device_buffers.push_back(bytes);
  bench_.reserve(need_);
  arrays_.push_back({name, {}, bench_.device_scratch(arrays_.size(), bytes)});
  amount.footprint += bytes;
  return arrays_.back().memory->buffer();
}

compute::buffer kernel_sequence::add(const std::string& name, value_type type, std::span<const std::byte> initial,
                                     std::span<const std::byte> expected, std::optional<tolerance> allowed) {
  if (!initial.empty() && !expected.empty() && initial.size() != expected.size()) {
    throw input_error(fmt::format("the initial and the expected values of {} differ in number", name));
  }
  need_.host_bytes += initial.size() + expected.size();
  auto buffer = add_scratch(name, std::max(initial.size(), expected.size()));
  auto& added = arrays_.back();
  added.type = type;
  added.expected.assign(expected.begin(), expected.end());
  added.allowed = allowed;
  if (!initial.empty()) {
    digest contents;
    contents.add(0, initial);
    added.initial = bench_.input(contents.hex(), initial.size(),
                                 [&](std::span<std::byte> into) { copy_bytes(initial, into.data()); });
    added.memory->assign(initial);
    amount.inputs.push_back(initial.size());
  }
  if (!expected.empty()) amount.outputs.push_back(expected.size());
  amount.bytes += static_cast<double>(initial.size() + expected.size());
  if (type.scalar == scalar_type::f64) amount.flop_type = "fp64";
  return buffer;
}

compute::kernel& kernel_sequence::add_launch(const std::string& entry, std::vector<std::size_t> global,
                                             std::vector<std::size_t> local, std::size_t arguments) {
  const auto kernel = find_kernel(program_, entry, "launch");
  if (kernel.arity() != arguments)
    throw input_error(
        fmt::format("{} takes {} arguments, but its launch gives it {}", entry, kernel.arity(), arguments));
  if (!local.empty() && local.size() != global.size())
    throw input_error(fmt::format("the global and local sizes of {} differ in their dimensions", entry));
  steps_.push_back({kernel, std::move(global), std::move(local)});
  return steps_.back().kernel;
}

work kernel_sequence::declare() const {
  auto declared = amount;
  declared.traces_every_command = true;
  // Putting an in-place output back waits for the device.
  if (std::ranges::none_of(arrays_, [](const array& each) { return each.initial && !each.expected.empty(); }))
    declared.ahead = work::queueing::train;
  return declared;
}

void kernel_sequence::reset() {
  if (steps_.empty() || std::ranges::all_of(arrays_, [](const array& each) { return each.expected.empty(); })) {
    throw input_error("a workload needs a launch, and an output to check");
  }
  for (auto& each : arrays_) {
    if (!each.initial || !each.expected.empty()) each.memory->poison();
  }
}

void kernel_sequence::arm() {
  for (auto& each : arrays_) {
    if (each.initial && !each.expected.empty()) each.memory->write(0, each.initial->memory.bytes());
    if (!each.initial && each.expected.empty()) each.memory->poison();
  }
  spot_check_.spoil();
}

void kernel_sequence::enqueue(trace& commands) {
  for (const auto& each : steps_) {
    commands.add(bench_.device.queue().enqueue_nd_range_kernel(each.kernel, each.global.size(), nullptr,
                                                               each.global.data(),
                                                               each.local.empty() ? nullptr : each.local.data()));
  }
}

check_report kernel_sequence::check() {
  array_table inputs;
  for (const auto& each : arrays_) {
    if (each.initial) inputs[each.name] = {each.type.scalar, each.initial->memory.bytes()};
    if (each.initial && each.expected.empty()) {
      check_unchanged(each.name, each.type, *each.memory, *each.initial);
    } else {
      each.memory->check_guard(each.name);
    }
  }
  check_report report;
  for (const auto& each : arrays_) {
    if (each.expected.empty()) continue;
    report += compare_listed({each.name, each.type, *each.memory}, {each.expected, each.allowed, each.name, inputs});
    spot_check_ = spot_check(each.name, each.type, *each.memory,
                             each.initial ? each.initial->memory.bytes() : std::span<std::byte>());
  }
  return report;
}

}  // namespace clgauge
