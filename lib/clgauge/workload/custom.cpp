#include "clgauge/workload/custom.hpp"

#include "clgauge/base/error.hpp"
#include "clgauge/workload/kernel_sequence.hpp"
#include "clgauge/workload/pipeline.hpp"

namespace clgauge {
namespace {

/// All that the tuner needs to know of it; nothing if there is nothing to tune.
std::shared_ptr<const kernel_file> space_of(const custom_workload& custom) {
  if (custom.tune.empty()) return nullptr;
  auto file = std::make_shared<kernel_file>(kernel_file{custom.name, custom.name});
  for (const auto& [macro, values] : custom.tune) {
    if (!is_identifier(macro) || values.empty())
      throw input_error(custom.name + ": each macro of tune needs a plain name and a value");
    file->tune.macros.emplace_back(macro, std::vector<macro_value>(values.begin(), values.end()));
  }
  return file;
}

row::factory factory_of(const custom_workload& custom, std::size_t n) {
  return [make = custom.make, n](workbench& bench, const variant& chosen) {
    bench.chosen = chosen;
    return make(bench, n);
  };
}

}  // namespace

std::vector<row> custom_rows(const custom_workload& custom, std::size_t n) {
  const auto space = space_of(custom);
  std::vector<row> rows{{"kernel/" + custom.name + "/plain", n, factory_of(custom, n), space}};
  if (space) rows.push_back({"kernel/" + custom.name + "/tuned", n, factory_of(custom, n), space, true});
  return rows;
}

std::vector<row> custom_pipeline_rows(const custom_workload& custom, std::size_t n) {
  const auto model = [make = factory_of(custom, n)](workbench& bench, const variant& chosen) {
    const auto made = make(bench, chosen);
    const auto* sequence = dynamic_cast<const kernel_sequence*>(made.get());
    if (sequence == nullptr) throw unsupported("only a kernel_sequence has pipelines");
    return sequence->model();
  };
  auto rows = pipeline_rows(custom.name, model, n);
  for (auto& each : rows) each.kernel = space_of(custom);
  return rows;
}

}  // namespace clgauge
