#include "clgauge/workload/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/verify/validate.hpp"
#include "clgauge/workload/dispatch.hpp"
#include "clgauge/workload/kernel.hpp"
#include "clgauge/workload/pipeline.hpp"
#include "clgauge/workload/transfer.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {
namespace {

using shared_files = std::vector<std::shared_ptr<const kernel_file>>;

class catalog {
 public:
  explicit catalog(const catalog_options& options) : options_(options) {}

  void add(row made) {
    made.cold = options_.cold && made.size > 0;
    if (!names_.insert(made.name()).second) return;
    rows_.push_back(std::move(made));
  }

  /// The rows that `rows_at` gives for each size, family by family.
  template <typename RowsAt>
  void add_sized(std::vector<std::size_t> sizes, bool built_in, RowsAt rows_at) {
    const bool by_default = options_.sizes.empty() && (built_in || sizes.empty());
    if (!options_.sizes.empty()) sizes = options_.sizes;
    if (sizes.empty()) sizes = {kibi, 4 * kibi, 16 * kibi, 64 * kibi, 256 * kibi, mebi, 4 * mebi, 16 * mebi};
    std::ranges::sort(sizes);
    std::multimap<std::size_t, row> by_family;
    for (const auto n : sizes) {
      std::size_t family = 0;
      for (auto& made : rows_at(n)) by_family.emplace(family++, std::move(made));
    }
    for (auto& entry : by_family) {
      entry.second.default_size = by_default;
      add(std::move(entry.second));
    }
  }

  void add_files(const shared_files& files, bool built_in) {
    for (const auto& file : files) {
      if (file->peak) continue;
      add_sized(file->sizes, built_in, [&](std::size_t n) {
        validate(*file, n);
        return kernel_rows(file, n);
      });
    }
    for (const auto& file : files) {
      const auto strategies = [&](std::size_t n) { return pipeline_rows(file, n); };
      if (options_.pipelines && !file->peak) add_sized(file->sizes, built_in, strategies);
      if (!file->pipeline_sizes.empty()) add_sized(file->pipeline_sizes, built_in, strategies);
      if (file->pipeline) {
        auto recipe = recipe_row(file);
        recipe.default_size = built_in;
        add(std::move(recipe));
      }
    }
    for (const auto& file : files) {
      if (!file->peak) continue;
      validate(*file, 0);
      add(peak_row(file));
    }
  }

  std::vector<row> take() { return std::move(rows_); }

 private:
  const catalog_options& options_;
  std::set<std::string> names_;
  std::vector<row> rows_;
};

void share(std::vector<kernel_file> files, shared_files& into) {
  for (auto& file : files) {
    for (const auto& other : into) {
      if (other->name != file.name || other->peak.has_value() != file.peak.has_value()) continue;
      throw input_error(
          fmt::format("{} and {} would both be called '{}'; rename one file", other->origin, file.origin, file.name));
    }
    into.push_back(std::make_shared<const kernel_file>(std::move(file)));
  }
}

}  // namespace

std::vector<row> build_catalog(const catalog_options& options) {
  catalog rows(options);
  const bool built_in = options.built_in();
  shared_files files;
  if (built_in) {
    rows.add_sized({}, true, transfer_rows);
    for (auto& each : dispatch_rows()) rows.add(std::move(each));
  }
  std::vector<kernel_file> given;
  for (const auto& path : options.kernel_files) std::ranges::move(load_kernel_file(path), std::back_inserter(given));
  if (built_in || options.ceilings) {
    std::set<std::string> ceilings{"global_read", "fp32", "fp64"};
    for (const auto& file : given) ceilings.insert(file.flop_type());
    auto own = built_in_kernel_files();
    std::erase_if(own, [&](const kernel_file& file) { return !built_in && !ceilings.contains(file.name); });
    share(std::move(own), files);
  }
  share(std::move(given), files);
  std::set<std::string> names;
  for (const auto& file : files) names.insert(file->peak ? "" : file->name);
  for (const auto& custom : options.workloads) {
    if (!names.insert(custom.name).second)
      throw input_error(fmt::format("a workload of this program is called '{}' too; rename one of them", custom.name));
    rows.add_sized(custom.sizes, false, [&](std::size_t n) { return custom_rows(custom, n); });
    if (options.pipelines)
      rows.add_sized(custom.sizes, false, [&](std::size_t n) { return custom_pipeline_rows(custom, n); });
  }
  rows.add_files(files, built_in);
  return rows.take();
}

std::string catalog_fingerprint(const std::vector<row>& rows) {
  std::string all;
  for (const auto& each : rows)
    all +=
        each.name() + (each.kernel ? fingerprint(each.kernel->text + each.kernel->source + each.kernel->options) : "");
  return fingerprint(all);
}

}  // namespace clgauge
