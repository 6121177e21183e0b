// Workloads that stand for a library's call: two kernels, of whose events it may hand back only one.
#include <clgauge/base/error.hpp>
#include <clgauge/main.hpp>
#include <clgauge/workload/workload.hpp>

namespace {

namespace compute = boost::compute;

constexpr const char* source = R"(
kernel void count(global uint* total, uint steps) {
  uint value = *total;
  for (uint step = 0; step < steps; ++step) value = value * value % 1000003 + 2;
  *total = value != steps + 1000;
})";

enum class events { both, first, last };

/// The launch whose event is kept back is the long one.
class two_launches final : public clgauge::workload {
 public:
  two_launches(clgauge::workbench& bench, std::size_t steps, events returned)
      : queue_(bench.device.queue()),
        total_(bench.device.context(), sizeof(cl_uint)),
        kernel_(bench.device.program(source, ""), "count"),
        steps_(static_cast<cl_uint>(steps)),
        returned_(returned) {}

  [[nodiscard]] clgauge::work declare() const override { return {}; }
  void reset() override {}

  void arm() override {
    const cl_uint seven = 7;
    queue_.enqueue_write_buffer(total_, 0, sizeof seven, &seven);
  }

  void enqueue(clgauge::trace& commands) override {
    for (const auto which : {events::first, events::last}) {
      kernel_.set_args(total_, which == returned_ ? cl_uint{1} : steps_);
      const auto launch = queue_.enqueue_1d_range_kernel(kernel_, 0, 1, 1);
      if (returned_ == which || returned_ == events::both) commands.add(launch);
    }
  }

  void confirm() override {
    cl_uint total = 0;
    queue_.enqueue_read_buffer(total_, 0, sizeof total, &total);
    if (total != 1) throw clgauge::wrong_result("the total is not 1");
  }

  clgauge::check_report check() override {
    confirm();
    return {1, 0};
  }

 private:
  compute::command_queue& queue_;
  compute::buffer total_;
  compute::kernel kernel_;
  cl_uint steps_;
  events returned_;
};

clgauge::custom_workload returning(const std::string& name, events returned) {
  const auto make = [=](clgauge::workbench& bench, std::size_t n) {
    return std::make_unique<two_launches>(bench, n, returned);
  };
  return {name, make, {30'000}};
}

}  // namespace

int main(int argc, char** argv) {
  return clgauge::main(argc, argv,
                       {returning("both_events", events::both), returning("first_event", events::first),
                        returning("last_event", events::last)});
}
