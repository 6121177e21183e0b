#include "clgauge/verify/validate.hpp"

#include "clgauge/base/text.hpp"
#include "clgauge/spec/launch_plan.hpp"
#include "clgauge/verify/array_file.hpp"

namespace clgauge {
namespace {

/// Binding an expression is what finds its unknown names.
void resolve(const expression& source, const scope& names) { const formula bound(source, names, {}, 1); }

void validate_arguments(const std::vector<argument>& arguments, const launch_plan& plan) {
  scope inputs{plan.numbers, {}, std::nullopt};
  for (const auto& declared : arguments) {
    if (declared.is_read()) inputs.arrays[declared.name] = {};
  }
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto& declared = arguments[at];
    const auto open = [&](const std::filesystem::path& path, const std::string& origin) {
      if (!path.empty()) const array_file stored(path, declared.type.scalar, plan.arguments[at].elements, origin);
    };
    open(declared.file, declared.origin + ": file");
    if (declared.fill) resolve(*declared.fill, {plan.numbers, {}, 0});
    for (const auto& expect : declared.expect) {
      open(expect.file, expect.origin);
      resolve(expect.formula, inputs);
      if (expect.kind == expectation::form::sum) evaluate_count(expect.terms, plan.numbers);
      if (expect.depth) evaluate(*expect.depth, plan.numbers);
      evaluate_shape(expect.kernel.global, plan.numbers);
      evaluate_shape(expect.kernel.local, plan.numbers);
    }
  }
}

}  // namespace

void validate(const kernel_file& file, std::size_t n) {
  const device_facts any_device{false, false, 1, 256 * mebi};
  if (file.peak) n = evaluate_count(file.peak->size, any_device.numbers());
  const auto plan = plan_launch(file, any_device, n, plain_variant(file, any_device, n));
  validate_arguments(file.arguments, plan);
  const auto known = base_numbers(file, any_device, n, plan.chosen);
  const scope numbers{known, {}, std::nullopt};
  for (const auto& rule : file.tune.constraints) resolve(rule, numbers);
  for (const auto& start : file.tune.start) resolve(start.second, numbers);
  for (const auto& local : file.tune.local) {
    for (const auto& extent : local) resolve(extent, numbers);
  }
  if (const auto& recipe = file.pipeline) {
    validate_arguments(recipe->arguments,
                       plan_launch(file, any_device, recipe->size, plain_variant(file, any_device, recipe->size)));
  }
}

}  // namespace clgauge
