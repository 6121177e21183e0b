#include "clgauge/workload/kernel.hpp"

#include "clgauge/verify/spot_check.hpp"
#include "clgauge/workload/preparation.hpp"
#include "clgauge/workload/references.hpp"
#include "clgauge/workload/resident_kernel.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {
namespace {

/// A ceiling's size differs from device to device and from run to run, so its times are for a fixed amount of work.
void declare_unit(const launch_plan& plan, work& amount) {
  const auto per = [&](double units, const char* unit) {
    amount.units = units;
    amount.unit = unit;
  };
  if (plan.accesses > 0) {
    amount.bytes = 0;
    per(plan.accesses, "access");
  } else if (plan.flops > 0 || plan.ops > 0) {
    amount.bytes = 0;
    per((plan.flops + plan.ops) / 1e9, plan.flops > 0 ? "GFLOP" : "GOP");
  } else if (plan.bytes > 0) {
    per(plan.bytes / 1e9, "GB");
  }
}

class kernel_workload final : public workload {
 public:
  kernel_workload(workbench& bench, std::shared_ptr<const kernel_file> file, std::size_t n, const variant& chosen)
      : bench_(bench),
        file_(std::move(file)),
        instance_(bench, *file_, plan_launch(*file_, bench.facts, n, chosen)),
        kernel_(bench, instance_) {}

  [[nodiscard]] work declare() const override {
    const auto& plan = instance_.plan;
    work amount{plan.bytes, plan.flops, plan.ops};
    amount.chosen = plan.chosen;
    amount.traces_every_command = true;
    amount.ahead = work::queueing::train;
    amount.repeatable = std::ranges::none_of(instance_.file.arguments, [](const argument& each) {
      return each.scratch || (each.is_read() && each.is_written());
    });
    if (const auto& peak = instance_.file.peak) {
      amount.cold = peak->cold;
      declare_unit(plan, amount);
      return amount;
    }
    amount.flop_type = instance_.file.flop_type();
    for (std::size_t at = 0; at < plan.arguments.size(); ++at) {
      const auto& declared = instance_.file.arguments[at];
      if (!plan.arguments[at].used) continue;
      const auto bytes = plan.arguments[at].bytes;
      amount.footprint += bytes;
      if (instance_.inputs[at]) amount.inputs.push_back(bytes);
      if (!declared.expect.empty()) amount.outputs.push_back(bytes);
    }
    return amount;
  }

  void reset() override { kernel_.poison_outputs(); }

  void arm() override {
    kernel_.restore();
    spot_check_.spoil();
  }

  void enqueue(trace& commands) override { kernel_.enqueue(commands); }
  void record() override { spot_check_.record(); }
  void confirm() override { spot_check_.confirm(); }

  check_report check() override {
    kernel_.check_surroundings();
    check_report report;
    bool ordered_output = false;
    for (std::size_t at = 0; at < instance_.inputs.size(); ++at) {
      const auto& declared = instance_.file.arguments[at];
      if (declared.expect.empty()) continue;
      auto& output = *kernel_.output(at);
      report += check_output(bench_, instance_, at, output);
      // Where the order is free, any element may come to hold the spoilt value by right. That is likely only for a
      // narrow type, or for the value that it had before.
      const bool can_tell = !declared.any_order || (kernel_.initial(at).empty() && size_of(declared.type.scalar) >= 4);
      if (!can_tell || (declared.any_order && ordered_output)) continue;
      spot_check own(declared.name, declared.element(), output, kernel_.initial(at));
      if (!own.watches()) continue;
      ordered_output = !declared.any_order;
      spot_check_ = std::move(own);
    }
    return report;
  }

  [[nodiscard]] std::string show(std::size_t count) const override {
    std::vector<const region*> outputs(instance_.inputs.size());
    for (std::size_t at = 0; at < outputs.size(); ++at) outputs[at] = kernel_.output(at);
    return instance_.show(count, outputs);
  }

 private:
  workbench& bench_;
  std::shared_ptr<const kernel_file> file_;
  kernel_instance instance_;
  resident_kernel kernel_;
  spot_check spot_check_;
};

row kernel_row(const std::string& family, const std::shared_ptr<const kernel_file>& file, std::size_t n, bool tuned) {
  const auto make = [=](workbench& bench, const variant& chosen) {
    return kernel_workload_of(bench, prepared(bench, file, n), n > 0 ? n : chosen.size, chosen);
  };
  return {family, n, make, file, tuned};
}

}  // namespace

std::unique_ptr<workload> kernel_workload_of(workbench& bench, std::shared_ptr<const kernel_file> file, std::size_t n,
                                             const variant& chosen) {
  return std::make_unique<kernel_workload>(bench, std::move(file), n, chosen);
}

std::vector<row> kernel_rows(const std::shared_ptr<const kernel_file>& file, std::size_t n) {
  std::vector rows{kernel_row("kernel/" + file->name + "/plain", file, n, false)};
  if (!file->tune.empty()) rows.push_back(kernel_row("kernel/" + file->name + "/tuned", file, n, true));
  return rows;
}

row peak_row(const std::shared_ptr<const kernel_file>& file) {
  return kernel_row("peak/" + file->name, file, 0, !file->tune.empty());
}

}  // namespace clgauge
