#include "clgauge/verify/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/spec/array_file.hpp"
#include "clgauge/spec/combinations.hpp"
#include "clgauge/spec/parts.hpp"

namespace clgauge {
namespace {

/// Binding an expression is what finds its unknown names.
void resolve(const expression& source, const scope& names) { const formula bound(source, names, {}, 1); }

void validate_fields(const argument& declared, const definitions& given) {
  const auto names = declared.element().field_names();
  for (const auto& [field, source] : given) {
    if (std::ranges::any_of(names, [&, &name = field](const std::string& each) { return names_field(name, each); }))
      continue;
    source.fail(declared.layout ? fmt::format("the struct has no field '{}'{}", field, suggestion(field, names))
                                : fmt::format("'{}' is no struct, and has no field '{}'", declared.name, field));
  }
}

void validate_expectation(const argument& declared, const expectation& expect, const planned_argument& planned,
                          const scope& inputs) {
  if (!expect.file.empty()) array_file(expect.file, declared, inputs.numbers, expect.origin).require(planned.count);
  validate_fields(declared, expect.formulas);
  for (const auto& each : expect.formulas) resolve(each.second, inputs);
  if (expect.kind == expectation::form::sum) evaluate_count(expect.terms, inputs.numbers);
  if (expect.depth) evaluate(*expect.depth, inputs.numbers);
  if (declared.layout && declared.any_order) throw input_error(expect.origin + ": structs cannot come in any order");
  for (const auto& part : parts_of(declared)) {
    if (expect.kind == expectation::form::each && !declared.is_read() && part.among(expect.formulas) == nullptr)
      throw input_error(fmt::format("{}: nothing says what {} holds; add that field, or give a fill for it to keep",
                                    expect.origin, part.name));
  }
}

launch_plan validate_arguments(const kernel_file& file, const device_facts& device, std::size_t n) {
  auto plan = plan_launch(file, device, n, plain_variant(file, device, n));
  scope inputs{plan.numbers, {}, std::nullopt};
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& declared = file.arguments[at];
    if (!declared.is_read()) continue;
    for (const auto& part : parts_of(declared)) inputs.arrays[part.name] = {};
    if (const auto& grid = plan.arguments[at].grid) inputs.images[declared.name] = *grid;
  }
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& declared = file.arguments[at];
    inputs.grid = plan.arguments[at].grid;
    if (!declared.file.empty())
      array_file(declared.file, declared, plan.numbers, declared.origin + ": file").require(plan.arguments[at].count);
    validate_fields(declared, declared.fill);
    for (const auto& each : declared.fill) resolve(each.second, {plan.numbers, {}, 0, {}, inputs.grid});
    for (const auto& expect : declared.expect) {
      validate_expectation(declared, expect, plan.arguments[at], inputs);
      if (expect.kind != expectation::form::kernel) continue;
      const auto reference = reference_file(file, expect, plan.chosen);
      plan_launch(reference, device, n, plain_variant(reference, device, n));
    }
  }
  return plan;
}

void validate_on(const device_facts& any_device, const kernel_file& file, std::size_t n) {
  if (file.peak) n = evaluate_count(file.peak->size, any_device.numbers());
  const auto plan = validate_arguments(file, any_device, n);
  const scope numbers{plan.numbers, {}, std::nullopt};
  for (const auto& rule : file.tune.worth_trying) resolve(rule, numbers);
  for (const auto& start : file.tune.start) resolve(start.second, numbers);
  for (const auto& local : file.tune.local) {
    for (const auto& extent : local) resolve(extent, numbers);
  }
  if (const auto& recipe = file.pipeline) {
    validate_arguments(recipe_file(file), any_device, recipe->size);
  }
}

}  // namespace

void validate(const kernel_file& file, std::size_t n) {
  if (!file.is_prepared()) return;
  // The constraints may ask for a kind of device. If neither meets them, the variants are checked as they are made.
  for (const device_facts& stand_in :
       {device_facts{false, false, 1, 256 * mebi}, {true, false, 64, 256 * mebi, 1024}}) {
    try {
      return validate_on(stand_in, file, n);
    } catch (const unsupported&) {
      continue;
    }
  }
}

}  // namespace clgauge
