#include "clgauge/spec/launch_plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

std::size_t product(const std::vector<std::size_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

std::string at_size(const number_table& numbers) {
  return numbers.contains("n") ? fmt::format(" at n = {:.0f}", numbers.at("n")) : "";
}

/// Fills in a scalar or vector argument, and makes a scalar known to later expressions.
void plan_value(const argument& declared, number_table& numbers, planned_argument& planned) {
  const auto type = declared.type.scalar;
  std::vector<double> lanes(declared.type.stored_lanes());
  for (std::size_t lane = 0; lane < declared.type.lanes; ++lane) {
    const auto& source = declared.value[lane % declared.value.size()];
    const double value = evaluate(source, numbers);
    lanes[lane] = converted(value, type);
    if (is_floating(type) ? !std::isfinite(lanes[lane]) : lanes[lane] != value) {
      source.fail(fmt::format("{}{} does not fit the type {}", value, at_size(numbers), name_of(type)));
    }
  }
  planned.value.resize(lanes.size() * size_of(type));
  store(lanes, type, planned.value.data());
  if (declared.type.lanes == 1) {
    numbers.emplace(declared.name, lanes[0]);
  } else {
    for (std::size_t lane = 0; lane < declared.type.lanes; ++lane)
      numbers.emplace(fmt::format("{}_s{:x}", declared.name, lane), lanes[lane]);
  }
}

}  // namespace

number_table device_facts::numbers() const {
  return {{"device_is_gpu", gpu ? 1 : 0},
          {"device_is_slow", slow ? 1 : 0},
          {"compute_units", static_cast<double>(compute_units)},
          {"max_local", static_cast<double>(max_local)},
          {"beyond_cache", static_cast<double>(beyond_cache)}};
}

std::size_t launch_plan::work_items() const { return product(global); }

std::size_t launch_plan::group_size() const { return product(chosen.local); }

std::size_t evaluate_count(const expression& source, const number_table& numbers) {
  const double value = evaluate(source, numbers);
  if (value < 1 || value != std::trunc(value) || value > static_cast<double>(max_elements)) {
    source.fail(fmt::format("\"{}\" is {}{}, but must be a whole number from 1 to 1024G", source.text(), value,
                            at_size(numbers)));
  }
  return static_cast<std::size_t>(value);
}

std::vector<std::size_t> evaluate_shape(const shape& extents, const number_table& numbers) {
  std::vector<std::size_t> sizes;
  for (const auto& extent : extents) {
    const auto room = max_elements / product(sizes);
    sizes.push_back(evaluate_count(extent, numbers));
    if (sizes.back() > room) extent.fail("the work size is over the limit of 1024G work-items");
  }
  return sizes;
}

number_table base_numbers(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen) {
  auto numbers = device.numbers();
  numbers["n"] = static_cast<double>(n);
  for (const auto& [name, value] : chosen.macros) numbers[name] = static_cast<double>(value);
  auto local = chosen.local;
  local.resize(3, 1);
  numbers["local"] = static_cast<double>(product(local));
  for (std::size_t axis = 0; axis < local.size(); ++axis)
    numbers[std::string("local_") + "xyz"[axis]] = static_cast<double>(local[axis]);
  for (const auto& [name, value] : file.parameters) numbers[name] = evaluate(value, numbers);
  return numbers;
}

variant plain_variant(const kernel_file& file, const device_facts& device, std::size_t n) {
  variant plain;
  for (const auto& [name, values] : file.tune.macros) plain.macros[name] = values.front();
  plain.local = evaluate_shape(file.local, base_numbers(file, device, n, plain));
  return plain;
}

launch_plan plan_launch(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen) {
  launch_plan plan{
      chosen, base_numbers(file, device, n, chosen), {}, std::vector<planned_argument>(file.arguments.size())};
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    if (file.arguments[at].kind == argument_kind::value)
      plan_value(file.arguments[at], plan.numbers, plan.arguments[at]);
  }
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& declared = file.arguments[at];
    auto& planned = plan.arguments[at];
    if (declared.kind == argument_kind::value) continue;
    if (declared.kind == argument_kind::local && chosen.local.empty() && declared.count.names().contains("local")) {
      declared.count.fail("the driver chooses the local size; fix one above the first table, such as: local = 64");
    }
    const auto count = evaluate_count(declared.count, plan.numbers);
    planned.elements = count * declared.type.stored_lanes();
    planned.bytes = planned.elements * size_of(declared.type.scalar);
    plan.bytes += static_cast<double>(planned.bytes) * ((declared.is_read() ? 1 : 0) + (declared.is_written() ? 1 : 0));
    if (declared.kind != argument_kind::image) continue;
    planned.width = evaluate_count(declared.width, plan.numbers);
    if (count % planned.width != 0)
      declared.width.fail(fmt::format("{} pixels do not make whole rows of {}", count, planned.width));
  }
  plan.global = evaluate_shape(file.global, plan.numbers);
  for (std::size_t axis = 0; axis < chosen.local.size(); ++axis) {
    if (plan.global.at(axis) % chosen.local[axis] != 0) {
      file.global[axis].fail(fmt::format(
          "{}{} is not a multiple of the local size {}; if the kernel guards its end, write round_up({}, {})",
          plan.global[axis], at_size(plan.numbers), chosen.local[axis], file.global[axis].text(),
          chosen.local.size() == 1 ? "local" : std::string("local_") + "xyz"[axis]));
    }
  }
  const auto amount = [&](const std::optional<expression>& source, double otherwise) {
    if (!source) return otherwise;
    const double value = evaluate(*source, plan.numbers);
    if (value < 0 || value > 1e30) source->fail(fmt::format("{} is not an amount of work", value));
    return value;
  };
  plan.bytes = amount(file.bytes, plan.bytes);
  plan.flops = amount(file.flops, 0);
  plan.ops = amount(file.ops, 0);
  plan.accesses = amount(file.accesses, 0);
  return plan;
}

}  // namespace clgauge
