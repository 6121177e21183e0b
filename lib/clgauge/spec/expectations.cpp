#include "clgauge/spec/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "clgauge/spec/declarations.hpp"
#include "clgauge/spec/launches.hpp"
#include "clgauge/spec/parts.hpp"

namespace clgauge {
namespace {

tolerance read_tolerance(const toml_value& table) {
  if (!table.is_table()) table.fail("say which kind: tolerance = { relative = 1e-5 } or { absolute = 1e-5 }");
  table.allow_only({"absolute", "relative", "mean_absolute", "mean_relative"});
  const auto limit = [&](std::string_view key) -> std::optional<double> {
    const auto value = table.find(key);
    if (!value) return std::nullopt;
    if (value->number() < 0) value->fail("cannot be negative");
    if (key == "relative" && value->number() >= 1) value->fail("must be below 1, or an output of zeros would pass");
    return value->number();
  };
  // Limits on the means alone leave each element to the argument's other checks.
  const bool only_means = !table.find("absolute") && !table.find("relative") && !table.entries().empty();
  return {only_means ? HUGE_VAL : limit("absolute").value_or(0), limit("relative").value_or(0), limit("mean_absolute"),
          limit("mean_relative")};
}

bool passes(const std::vector<launch_step>& steps, std::size_t argument) {
  return std::ranges::any_of(steps, [&](const launch_step& step) {
    return passes(step.body, argument) || std::ranges::contains(step.arguments, argument, &launch_argument::named);
  });
}

bool same_kernels(const std::vector<launch_step>& first, const std::vector<launch_step>& second) {
  return std::ranges::equal(first, second, [](const launch_step& one, const launch_step& other) {
    return one.entry == other.entry && same_kernels(one.body, other.body);
  });
}

reference_kernel read_reference_kernel(const toml_value& table, reading& state, const argument& output) {
  reference_kernel reference{state.file.source};
  if (const auto source = table.find("source")) reference.source = state.chosen_macros + state.read_source(*source);
  if (const auto launches = table.find("launch")) {
    table.allow_only({"launch", "source"});
    reference.steps = read_launches(*launches, state);
  } else {
    table.allow_only({"kernel", "source", "global", "local", "args"});
    auto& step = reference.steps.emplace_back(read_launch(table, "kernel", state));
    reference.local = std::exchange(step.local, {});
    step.spelt_out = !state.entry.empty();
    if (!table.find("args") && !state.entry.empty()) {
      step.arguments = each_argument(state.file);
      std::erase_if(step.arguments, [&](const launch_argument& each) {
        return state.file.arguments[each.named.value()].kind == argument_kind::local;
      });
    }
  }
  if (reference.source == state.file.source && same_kernels(reference.steps, state.file.steps))
    table.fail("a kernel cannot be its own reference");
  if (!passes(reference.steps, state.find_argument(output.name, table)))
    table.fail(fmt::format("args must include '{}'", output.name));
  return reference;
}

bool is_struct(const kernel_file& file, const argument& buffer) {
  return !buffer.type_name.empty() &&
         std::ranges::any_of(declarations_of(file.source, buffer.type_name),
                             [](const declared_type& each) { return !each.fields.empty(); });
}

/// An image holds no more than its channels can.
void saturate(const argument& output, expectation& expect) {
  const double most = saturation_of(output);
  if (most == 0) return;
  const double least = is_signed(output.type.scalar) ? -most - (output.image.normalized ? 0 : 1) : 0;
  for (auto& [field, formula] : expect.formulas)
    formula = expression(fmt::format("min(max({}, {}), {})", formula.text(), least, most), expect.origin);
}

expectation read_reference(const toml_value& value, reading& state, const argument& output) {
  expectation expect;
  expect.origin = value.origin();
  const auto has = [&](const char* key) { return value.is_table() && value.find(key); };
  if (has("kernel") || has("launch")) {
    expect.kind = expectation::form::kernel;
    expect.kernel = read_reference_kernel(value, state, output);
  } else if (has("file")) {
    value.allow_only({"file"});
    expect.kind = expectation::form::file;
    expect.file = state.read_array_source(value.at("file", ""), output.name + ".expected");
  } else if (!value.is_table() || is_struct(state.file, output)) {
    expect.formulas = formulas_by_field(value);
    saturate(output, expect);
  } else {
    value.allow_only({"sum", "terms", "depth", "kernel", "launch", "file"});
    expect.kind = expectation::form::sum;
    expect.formulas = {{"", value.at("sum", "\"x * y\"").formula()}};
    const auto terms = value.find("terms");
    expect.terms = terms ? terms->formula() : expression("n", expect.origin);
    if (const auto depth = value.find("depth")) expect.depth = depth->formula();
  }
  return expect;
}

}  // namespace

void read_expectation(const toml_value& table, reading& state, argument& output) {
  std::optional<tolerance> allowed;
  const auto value = table.find("expect");
  if (!value && state.file.data_command.empty())
    return refuse_keys(table, {"tolerance", "order"}, "needs an expect beside it");
  if (const auto limits = table.find("tolerance")) {
    allowed = read_tolerance(*limits);
    if (std::isinf(allowed->absolute) && output.expect.empty())
      limits->fail("add absolute or relative: each element needs a limit too");
  }
  if (value) {
    auto expect = read_reference(*value, state, output);
    expect.allowed = allowed;
    output.expect.push_back(std::move(expect));
  } else {
    output.data_tolerance = allowed;
  }
  if (const auto order = table.find("order")) {
    if (order->text() != "any") order->fail("write order = \"any\", or leave it out");
    if (value && output.expect.back().kind == expectation::form::sum) order->fail("a sum has no order");
    output.any_order = true;
  }
}

}  // namespace clgauge
