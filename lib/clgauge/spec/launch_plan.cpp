#include "clgauge/spec/launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/array_file.hpp"

namespace clgauge {
namespace {

std::size_t product(const std::vector<std::size_t>& extents) {
  return std::ranges::fold_left(extents, 1UZ, std::multiplies());
}

std::string at_size(const number_table& numbers) {
  return numbers.contains("n") ? fmt::format(" at n = {:.0f}", numbers.at("n")) : "";
}

constexpr std::size_t max_launches = 100'000;

void set_local(number_table& numbers, std::vector<std::size_t> local) {
  local.resize(3, 1);
  numbers["local"] = static_cast<double>(product(local));
  for (std::size_t axis = 0; axis < local.size(); ++axis)
    numbers[std::string("local_") + "xyz"[axis]] = static_cast<double>(local[axis]);
}

/// Like a count, but it may be 0.
std::size_t evaluate_index(const expression& source, const number_table& numbers) {
  return evaluate(source, numbers) == 0 ? 0 : evaluate_count(source, numbers);
}

/// The value as that type holds it.
double fitted(const expression& source, double value, scalar_type type, const std::string& where = "") {
  const double held = converted(value, type);
  if (is_floating(type) ? !std::isfinite(held) : held != value)
    source.fail(fmt::format("{}{} does not fit the type {}", value, where, name_of(type)));
  return held;
}

field_values evaluate_value(const argument& declared, const number_table& numbers) {
  const bool typed = declared.typed == typing::exact && declared.type_name.empty();
  field_values all;
  for (const auto& [field, sources] : declared.value) {
    auto& values = all.emplace_back(field, std::vector<double>{}).second;
    for (const auto& source : sources) {
      const double value = evaluate(source, numbers);
      if (declared.kind == argument_kind::sampler && !sampler_state::of(value)) source.fail(sampler_advice);
      values.push_back(typed ? fitted(source, value, declared.type.scalar, at_size(numbers)) : value);
    }
  }
  return all;
}

/// Makes a value known to later expressions.
void add_numbers(const argument& declared, const field_values& value, number_table& numbers) {
  for (const auto& [field, values] : value) {
    const auto name = declared.name + (field.empty() ? "" : "." + field);
    const auto lanes = std::max(values.size(), declared.type.lanes);
    if (lanes == 1) numbers.emplace(name, values[0]);
    for (std::size_t lane = 0; lane < lanes && lanes > 1; ++lane)
      numbers.emplace(fmt::format("{}_s{:x}", name, lane), values[lane % values.size()]);
  }
}

pixel_grid grid_of(const argument& declared, std::size_t pixels, const number_table& numbers) {
  const auto& image = declared.image;
  const auto extent = [&](const std::optional<expression>& given, std::size_t otherwise) {
    return given ? evaluate_count(*given, numbers) : std::max<std::size_t>(otherwise, 1);
  };
  const auto layers = extent(image.layers, 1);
  const auto width = extent(image.width, pixels / layers);
  const auto height = extent(image.height, pixels / layers / width);
  const auto depth = image.layers || !image.height ? layers : pixels / width / height;
  if (static_cast<double>(width) * static_cast<double>(height) * static_cast<double>(depth) !=
      static_cast<double>(pixels)) {
    throw input_error(
        fmt::format("{}: {} pixels{} do not make whole rows of {}{}", declared.origin, pixels, at_size(numbers), width,
                    image.height || image.layers ? fmt::format(" in whole planes of {} rows", height) : ""));
  }
  return {declared.type.lanes, {width, height, depth}, image.layers.has_value()};
}

class planner {
 public:
  planner(const kernel_file& file, launch_plan& plan) : file_(file), plan_(plan), values_(file.arguments.size()) {}

  /// Values may use the lengths of the buffers before them, and buffers may use all values.
  void plan_arguments() {
    const auto is_known = [&](const expression& source) {
      return std::ranges::all_of(source.names(), [&](const std::string& name) {
        return plan_.numbers.contains(name) ||
               std::ranges::none_of(file_.arguments, [&](const argument& each) { return name.starts_with(each.name); });
      });
    };
    for (std::size_t at = 0; at < file_.arguments.size(); ++at) {
      const auto& declared = file_.arguments[at];
      plan_.arguments[at].result = at;
      values_[at] = evaluate_value(declared, plan_.numbers);
      add_numbers(declared, values_[at], plan_.numbers);
      if (declared.in_device_memory() && declared.count && is_known(*declared.count)) count_of(declared);
    }
    for (std::size_t at = 0; at < file_.arguments.size(); ++at) {
      const auto& declared = file_.arguments[at];
      if (!declared.in_device_memory()) continue;
      auto& planned = plan_.arguments[at];
      planned.count = count_of(declared);
      planned.bytes = planned.count * declared.element().size;
      if (planned.bytes / planned.count != declared.element().size)
        throw input_error(declared.origin + ": the buffer is too large");
      if (declared.kind == argument_kind::image) planned.grid = grid_of(declared, planned.count, plan_.numbers);
    }
  }

  void plan_steps(const std::vector<launch_step>& steps, const number_table& outer) {
    for (const auto& step : steps) {
      auto numbers = outer;
      const auto repeats = step.repeat ? evaluate_index(*step.repeat, outer) : 1;
      for (std::size_t count = 0; count < repeats; ++count) {
        if (++steps_taken_ > 2 * max_launches || plan_.launches.size() == max_launches)
          throw input_error(fmt::format("{}: there are more than the limit of {} launches{}", step.origin, max_launches,
                                        at_size(outer)));
        if (step.repeat) numbers[step.counter] = static_cast<double>(count);
        step.entry.empty() ? plan_steps(step.body, numbers) : add_launch(step, numbers);
        for (const auto& names : step.swaps) trade_places(step, names);
      }
    }
  }

 private:
  std::size_t count_of(const argument& declared) {
    const auto name = length_name(declared.name);
    if (declared.count) plan_.numbers[name] = static_cast<double>(evaluate_count(*declared.count, plan_.numbers));
    return static_cast<std::size_t>(plan_.numbers.at(name));
  }

  void trade_places(const launch_step& step, const std::vector<std::size_t>& names) {
    const auto likeness = [&](std::size_t at) {
      const auto& declared = file_.arguments[at];
      return std::tuple(declared.kind, declared.type, declared.image.normalized, declared.image.channels,
                        plan_.arguments[at].count, plan_.arguments[at].bytes,
                        plan_.arguments[at].grid.value_or(pixel_grid{}).extent);
    };
    for (std::size_t at = 1; at < names.size(); ++at) {
      if (likeness(names[at]) != likeness(names[0])) {
        throw input_error(fmt::format("{}: swap: '{}' and '{}' differ in type or size", step.origin,
                                      file_.arguments[names[0]].name, file_.arguments[names[at]].name));
      }
      std::swap(plan_.arguments[names[at - 1]].result, plan_.arguments[names[at]].result);
    }
  }

  passed_argument pass(const launch_argument& given, const planned_launch& launch, const number_table& numbers) {
    passed_argument passed{given.named ? &file_.arguments[*given.named] : &given.own};
    const auto& declared = *passed.declared;
    passed.value = given.named ? values_[*given.named] : evaluate_value(declared, numbers);
    if (declared.kind == argument_kind::local) {
      const auto& count = declared.count.value();
      if (launch.local.empty() && count.names().contains("local"))
        count.fail("the driver chooses the local size; fix one above the first table, such as: local = 64");
      passed.length = evaluate_count(count, numbers);
    }
    if (!given.named || !declared.in_device_memory()) return passed;
    auto& planned = plan_.arguments[passed.buffer.emplace(plan_.arguments[*given.named].result)];
    planned.used = true;
    const auto first = given.first ? evaluate_index(*given.first, numbers) : 0;
    const auto end = given.end ? evaluate_index(*given.end, numbers) : planned.count;
    if (given.first && (first >= end || end > planned.count))
      given.first->fail(fmt::format("{}[{}:{}]{} is empty, or not within the buffer's {} elements", declared.name,
                                    first, end, at_size(numbers), planned.count));
    passed.first = first * (planned.bytes / planned.count);
    passed.length = (end - first) * (planned.bytes / planned.count);
    return passed;
  }

  void add_launch(const launch_step& step, number_table numbers) {
    planned_launch launch{&step};
    launch.local = evaluate_shape(step.local, numbers);
    if (step.local.empty() && plan_.chosen.local.size() == step.global.size()) launch.local = plan_.chosen.local;
    if (launch.local != plan_.chosen.local) set_local(numbers, launch.local);
    launch.global = evaluate_shape(step.global, numbers);
    for (const auto& offset : step.offset) launch.offset.push_back(evaluate_index(offset, numbers));
    for (std::size_t axis = 0; axis < launch.local.size(); ++axis) {
      if (launch.global[axis] % launch.local[axis] == 0) continue;
      step.global[axis].fail(fmt::format(
          "{}{} is not a multiple of the local size {}; if the kernel guards its end, write round_up({}, {})",
          launch.global[axis], at_size(numbers), launch.local[axis], step.global[axis].text(),
          launch.local.size() == 1 ? "local" : std::string("local_") + "xyz"[axis]));
    }
    for (const auto& given : step.arguments) launch.arguments.push_back(pass(given, launch, numbers));
    plan_.launches.push_back(std::move(launch));
  }

  const kernel_file& file_;
  launch_plan& plan_;
  std::vector<field_values> values_;  ///< by argument
  std::size_t steps_taken_ = 0;
};

}  // namespace

number_table device_facts::numbers() const {
  return {{"device_is_gpu", gpu ? 1 : 0},
          {"device_is_slow", slow ? 1 : 0},
          {"cache_is_cold", cold ? 1 : 0},
          {"compute_units", static_cast<double>(compute_units)},
          {"max_local", static_cast<double>(max_local)},
          {"beyond_cache", static_cast<double>(beyond_cache)}};
}

std::size_t planned_launch::work_items() const { return product(global); }

std::size_t planned_launch::group_size() const { return product(local); }

std::vector<std::byte> value_bytes(const argument& declared, const field_values& value, const record& layout) {
  std::vector<std::byte> bytes(layout.size);
  for (std::size_t at = 0; at < value.size(); ++at) {
    const auto& [name, values] = value[at];
    const auto& sources = declared.value.at(at).second;
    const auto field = std::ranges::find(layout.fields, name, &record::field::name);
    if (field == layout.fields.end()) {
      const auto names = layout.field_names();
      if (layout.arithmetic()) sources[0].fail(fmt::format("the parameter is no struct, and has no field '{}'", name));
      sources[0].fail(name.empty()
                          ? fmt::format("the parameter is a struct; give its fields, as in {{ {} = 1 }}", names.at(0))
                          : fmt::format("the struct has no field '{}'{}", name, suggestion(name, names)));
    }
    if (values.size() != 1 && values.size() != field->offsets.size())
      sources[0].fail(fmt::format("give one value{}, not {}",
                                  field->offsets.size() > 1 ? fmt::format(" or {}", field->offsets.size()) : "",
                                  values.size()));
    for (std::size_t lane = 0; lane < field->offsets.size(); ++lane) {
      const double held = fitted(sources[lane % values.size()], values[lane % values.size()], field->type);
      store({&held, 1}, field->type, &bytes[field->offsets[lane]]);
    }
  }
  return bytes;
}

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
  for (const auto& [name, value] : chosen.macros) {
    if (const auto number = number_of(value)) numbers[name] = *number;
  }
  set_local(numbers, chosen.local);
  const auto add_lengths = [&](bool last) {
    for (const auto& each : file.arguments) {
      if (!each.in_device_memory() || each.count || numbers.contains(length_name(each.name))) continue;
      const auto& source = each.file.empty() ? each.expect.at(0).file : each.file;
      // Its name may have a parameter in it.
      if (!last && with_numbers(source.path.filename().string() + source.member, numbers).contains('{')) continue;
      numbers[length_name(each.name)] = static_cast<double>(array_file(source, each, numbers, each.origin).length());
    }
  };
  for (const auto& [name, value] : file.parameters) {
    add_lengths(false);
    numbers[name] = evaluate(value, numbers);
  }
  add_lengths(true);
  return numbers;
}

launch_plan plan_launch(const kernel_file& file, const device_facts& device, std::size_t n, const variant& chosen) {
  launch_plan plan{chosen, base_numbers(file, device, n, chosen), std::vector<planned_argument>(file.arguments.size())};
  planner steps(file, plan);
  steps.plan_arguments();
  steps.plan_steps(file.steps, plan.numbers);
  if (plan.launches.empty() && !file.steps.empty())
    throw input_error(fmt::format("{}: nothing is launched{}", file.origin, at_size(plan.numbers)));
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& declared = file.arguments[at];
    auto& planned = plan.arguments[at];
    plan.arguments[planned.result].used = plan.arguments[planned.result].used || !declared.expect.empty();
    if (planned.used)
      plan.bytes +=
          static_cast<double>(planned.bytes) * ((declared.is_read() ? 1 : 0) + (declared.is_written() ? 1 : 0));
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
