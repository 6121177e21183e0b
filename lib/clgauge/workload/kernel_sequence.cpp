#include "clgauge/workload/kernel_sequence.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/workload/kernel.hpp"

namespace clgauge {
namespace {

expression number(std::size_t value) { return expression(std::to_string(value), "launch"); }

shape shape_of(const std::vector<std::size_t>& extents) {
  shape made(extents.size());
  std::ranges::transform(extents, made.begin(), number);
  return made;
}

array_source in_memory(std::span<const std::byte> bytes) {
  if (bytes.empty()) return {};
  return {.contents = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end())};
}

}  // namespace

kernel_sequence::kernel_sequence(workbench& bench, const std::string& source, const std::string& options)
    : bench_(bench), chosen_(bench.chosen), model_{.origin = "launch", .source = source, .options = " " + options} {
  for (const auto& [name, value] : chosen_.macros) model_.tune.macros.push_back({name, {value}});
  bench.device.program(source, macro_options(chosen_) + model_.options);
}

std::int64_t kernel_sequence::tuned(const std::string& macro) const {
  if (!chosen_.macros.contains(macro)) throw input_error(fmt::format("the workload's tune has no macro '{}'", macro));
  return std::get<std::int64_t>(chosen_.macros.at(macro));
}

compute::buffer kernel_sequence::add_scratch(const std::string& name, std::size_t bytes) {
  if (bytes == 0) throw input_error(fmt::format("the buffer {} is empty", name));
  // Names serve the messages, and may be anything.
  auto word = name;
  std::ranges::replace_if(word, [](char letter) { return !is_identifier(std::string("_") + letter); }, '_');
  while (!is_identifier(word) || std::ranges::contains(model_.arguments, word, &argument::name)) word.insert(0, "_");
  model_.arguments.push_back({.name = word,
                              .origin = name,
                              .kind = argument_kind::global,
                              .typed = typing::loose,
                              .type = {scalar_type::u8},
                              .count = number(bytes),
                              .scratch = true});
  return stand_ins_.emplace_back(bench_.device.context(), 1);
}

compute::buffer kernel_sequence::add(const std::string& name, value_type type, std::span<const std::byte> initial,
                                     std::span<const std::byte> expected, std::optional<tolerance> allowed) {
  if (!initial.empty() && !expected.empty() && initial.size() != expected.size()) {
    throw input_error(fmt::format("the initial and the expected values of {} differ in number", name));
  }
  const auto bytes = std::max(initial.size(), expected.size());
  auto stand_in = add_scratch(name, bytes);
  auto& added = model_.arguments.back();
  added.type = type;
  // C++ has no half, and holds that and structs in integers.
  if (is_floating(type.scalar)) added.typed = typing::exact;
  added.count = number(bytes / size_of(type.scalar));
  added.scratch = false;
  added.file = in_memory(initial);
  if (!expected.empty())
    added.expect.push_back(
        {.kind = expectation::form::file, .file = in_memory(expected), .allowed = allowed, .origin = name});
  amount.bytes += static_cast<double>(initial.size() + expected.size());
  return stand_in;
}

launch_argument kernel_sequence::passed_local(std::size_t bytes) {
  return {.own = {.origin = "launch",
                  .kind = argument_kind::local,
                  .typed = typing::loose,
                  .type = {scalar_type::u8},
                  .count = number(bytes)}};
}

launch_argument kernel_sequence::passed_bytes(std::span<const std::byte> bytes, typing typed, value_type type) {
  return {.own = {.origin = "launch", .typed = typed, .type = type, .value_bytes = {bytes.begin(), bytes.end()}}};
}

launch_argument kernel_sequence::passed_object(const void* handle, std::shared_ptr<void> owner) {
  const auto own = std::ranges::find_if(stand_ins_, [&](const compute::buffer& each) { return each.get() == handle; });
  if (own != stand_ins_.end()) return {static_cast<std::size_t>(own - stand_ins_.begin())};
  auto foreign = passed_bytes(std::as_bytes(std::span(&handle, 1)), typing::from_signature);
  foreign.own.owner = std::move(owner);
  return foreign;
}

void kernel_sequence::add_launch(const std::string& entry, const std::vector<std::size_t>& global,
                                 const std::vector<std::size_t>& local, std::vector<launch_argument> arguments) {
  if (entry.empty() || global.empty() || global.size() > 3 || (!local.empty() && local.size() != global.size()))
    throw input_error(fmt::format(
        "the launch of '{}' needs a global size of 1 to 3 dimensions, and a local one of as many or none", entry));
  model_.steps.push_back({.origin = "launch",
                          .entry = entry,
                          .global = shape_of(global),
                          .local = shape_of(local),
                          .arguments = std::move(arguments)});
}

std::shared_ptr<const kernel_file> kernel_sequence::model() const {
  if (model_.steps.empty() ||
      std::ranges::all_of(model_.arguments, [](const argument& each) { return each.expect.empty(); }))
    throw input_error("a workload needs a launch, and an output to check");
  auto whole = std::make_shared<kernel_file>(model_);
  for (const auto& [place, value] :
       {std::pair(&whole->bytes, amount.bytes), {&whole->flops, amount.flops}, {&whole->ops, amount.ops}})
    *place = expression(fmt::format("{}", value), "amount");
  return whole;
}

workload& kernel_sequence::built() const {
  if (!built_) built_ = kernel_workload_of(bench_, model(), 1, chosen_);
  return *built_;
}

work kernel_sequence::declare() const {
  auto declared = built().declare();
  if (!amount.flop_type.empty()) declared.flop_type = amount.flop_type;
  return declared;
}

}  // namespace clgauge
