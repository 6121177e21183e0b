#include "clgauge/workload/mapped_pipeline.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/verify/spot_check.hpp"
#include "clgauge/workload/bound_launches.hpp"
#include "clgauge/workload/references.hpp"

namespace clgauge {
namespace {

/// A unit unmaps the inputs, launches, and maps the outputs. Writing the inputs into their mappings is the host's own
/// work, as it is to fill an array for any other route.
class mapped_pipeline final : public workload {
 public:
  mapped_pipeline(workbench& bench, std::shared_ptr<const kernel_file> file, launch_plan plan, mapped_memory kind)
      : bench_(bench),
        file_(std::move(file)),
        instance_(bench, *file_, std::move(plan), 1),
        launches_(bench, *file_, instance_.plan) {
    for (std::size_t at = 0; at < file_->arguments.size(); ++at) {
      const auto& planned = instance_.plan.arguments[at];
      if (!planned.used) continue;
      if (planned.grid)
        throw unsupported("an image's layout is the driver's own, so a program's array cannot be its mapping");
      auto memory = kind == mapped_memory::shared ? bench.shared_scratch(arrays_.size(), planned.bytes)
                                                  : bench.host_side_scratch(arrays_.size(), planned.bytes);
      memory->poison_guard();
      launches_.set_memory(at, *memory);
      arrays_.emplace(at, array{std::move(memory)});
    }
  }

  ~mapped_pipeline() override {
    try {
      unmap_all();
    } catch (const std::exception&) {
      bench_.cache.clear();
    }
  }

  [[nodiscard]] work declare() const override { return pipeline_work(instance_); }

  void reset() override {
    unmap_all();
    for (auto& [at, own] : arrays_) own.memory->poison();
  }

  void arm() override {
    unmap_all();
    for (auto& each : spot_checks_) each.spoil();
    for (auto& [at, own] : arrays_) {
      if (file_->arguments[at].is_plain_scratch()) own.memory->poison();
      if (!instance_.inputs[at]) continue;
      compute::event mapped;
      own.mapped = own.memory->map(CL_MAP_WRITE_INVALIDATE_REGION, mapped);
      bench_.load_for_link(instance_.inputs[at]->memory.bytes(), own.mapped);
    }
  }

  void enqueue(trace& commands) override {
    for (auto& [at, own] : arrays_) {
      if (own.mapped != nullptr) commands.add(own.memory->unmap(std::exchange(own.mapped, nullptr)), "upload");
    }
    launches_.enqueue(bench_.device.queue(), commands, "kernel");
    for (const auto at : outputs()) {
      compute::event mapped;
      result_of(at).mapped = result_of(at).memory->map(CL_MAP_READ, mapped);
      commands.add(mapped, "download");
    }
  }

  void confirm() override {
    unmap_all();
    for (auto& each : spot_checks_) each.confirm();
  }

  check_report check() override {
    check_report report;
    for (const auto at : outputs()) {
      auto& own = result_of(at);
      compute::event mapped;
      if (own.mapped == nullptr) own.mapped = own.memory->map(CL_MAP_READ, mapped);
      report +=
          check_output(bench_, instance_, at, host_region(own.memory->size(), {std::shared_ptr<void>(), own.mapped}));
    }
    unmap_all();
    spot_checks_.clear();
    for (auto& [at, own] : arrays_) {
      const auto& declared = file_->arguments[at];
      if (declared.is_written()) {
        own.memory->check_guard(declared.name);
      } else {
        check_unchanged(declared.name, declared.type, *own.memory, *instance_.inputs[at]);
      }
    }
    for (const auto at : outputs()) {
      const auto& declared = file_->arguments[at];
      const auto& input = instance_.inputs[instance_.plan.arguments[at].result];
      if (!declared.any_order)
        spot_checks_.emplace_back(declared.name, declared.element(), *result_of(at).memory,
                                  input ? input->memory.bytes() : std::span<std::byte>());
    }
    return report;
  }

  [[nodiscard]] std::string show(std::size_t count) const override {
    std::vector<const region*> shown(instance_.inputs.size());
    for (const auto at : outputs()) shown[at] = arrays_.at(instance_.plan.arguments[at].result).memory.get();
    return instance_.show(count, shown);
  }

 private:
  struct array {
    std::shared_ptr<mappable_memory> memory;
    std::byte* mapped = nullptr;
  };

  [[nodiscard]] std::vector<std::size_t> outputs() const {
    std::vector<std::size_t> all;
    for (std::size_t at = 0; at < file_->arguments.size(); ++at) {
      if (!file_->arguments[at].expect.empty()) all.push_back(at);
    }
    return all;
  }

  array& result_of(std::size_t output) { return arrays_.at(instance_.plan.arguments[output].result); }

  void unmap_all() {
    for (auto& [at, own] : arrays_) {
      if (own.mapped != nullptr) own.memory->unmap(std::exchange(own.mapped, nullptr));
    }
  }

  workbench& bench_;
  std::shared_ptr<const kernel_file> file_;
  kernel_instance instance_;
  bound_launches launches_;
  std::map<std::size_t, array> arrays_;  ///< by argument
  std::vector<spot_check> spot_checks_;
};

}  // namespace

std::unique_ptr<workload> make_mapped_pipeline(workbench& bench, std::shared_ptr<const kernel_file> file,
                                               launch_plan plan, mapped_memory kind) {
  return std::make_unique<mapped_pipeline>(bench, std::move(file), std::move(plan), kind);
}

}  // namespace clgauge
