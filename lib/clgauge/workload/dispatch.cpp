#include "clgauge/workload/dispatch.hpp"

#include "clgauge/spec/source.hpp"
#include "clgauge/verify/compare.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {
namespace {

constexpr std::size_t batch_length = 256;
/// As in the kernel.
constexpr std::uint32_t steps_in_a_turn = 256;

compute::kernel dispatch_kernel(session& device, const char* entry) {
  return {device.program(joined_sources({{"kernels/internal/dispatch.cl", true}}), ""), entry};
}

class dispatch final : public workload {
 public:
  dispatch(workbench& bench, work::timing timed_by, std::size_t launches, std::uint32_t turns = 0,
           std::size_t width = 1)
      : queue_(bench.device.queue()),
        marks_(bench.device_scratch(0, launches * width * sizeof(cl_uint))),
        launches_(launches),
        width_(width),
        turns_(turns) {
    work_.timed_by = timed_by;
    work_.traces_every_command = true;
    if (launches > 1) {
      work_.units = static_cast<double>(launches);
      work_.unit = "launch";
    }
    if (turns > 0) {
      set_spin(kernel_, bench.device, turns * steps_in_a_turn);
    } else {
      kernel_ = dispatch_kernel(bench.device, "mark");
    }
    kernel_.set_arg(0, marks_->buffer());
  }

  [[nodiscard]] work declare() const override { return work_; }
  void reset() override { marks_->poison(); }
  void arm() override { kernel_.set_arg(1, ++ticket_); }

  void enqueue(trace& commands) override {
    for (std::size_t launch = 0; launch < launches_; ++launch) {
      // Each launch marks its own place. Only the ends of a batch have events, which have a cost of their own.
      const bool timed = launch == 0 || launch + 1 == launches_;
      compute::event event;
      const cl_int error = clEnqueueNDRangeKernel(queue_, kernel_, 1, &launch, &width_, &width_, 0, nullptr,
                                                  timed ? &event.get() : nullptr);
      if (error != CL_SUCCESS) throw compute::opencl_error(error);
      if (timed) commands.add(event);
    }
  }

  void confirm() override {
    const std::vector<cl_uint> expected(launches_ * width_, ticket_ + turns_ * steps_in_a_turn);
    compare_bits({"the launches' marks", {scalar_type::u32, 1}, *marks_}, std::as_bytes(std::span(expected)));
  }

  check_report check() override {
    confirm();
    marks_->check_guard("the launches' marks");
    return {launches_, 0};
  }

 private:
  compute::command_queue& queue_;
  std::shared_ptr<device_region> marks_;
  compute::kernel kernel_;
  std::size_t launches_, width_;
  std::uint32_t turns_;
  cl_uint ticket_ = 0;
  work work_;
};

row dispatch_row(const std::string& name, work::timing timed_by, std::size_t launches) {
  return {"dispatch/" + name, 0,
          [=](workbench& bench, const variant&) { return std::make_unique<dispatch>(bench, timed_by, launches); }};
}

}  // namespace

std::vector<row> dispatch_rows() {
  return {dispatch_row("launch", work::timing::queue_delay, 1), dispatch_row("roundtrip", work::timing::host, 1),
          dispatch_row("batched", work::timing::submission, batch_length)};
}

std::unique_ptr<workload> make_spin(workbench& bench, std::uint32_t steps, std::size_t width) {
  return std::make_unique<dispatch>(bench, work::timing::events, 1, steps / steps_in_a_turn, width);
}

void set_spin(compute::kernel& kernel, session& device, std::uint32_t steps) {
  if (kernel.get() == nullptr) kernel = dispatch_kernel(device, "spin");
  kernel.set_arg(2, cl_uint{steps / steps_in_a_turn});
  kernel.set_arg(3, cl_uint{1});
}

}  // namespace clgauge
