// Times each launch and, where the observer wants it, captures its memory before and after.
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "hooks.hpp"
#include "programs.hpp"
#include "queues.hpp"
#include "snapshot.hpp"

namespace clgauge::interpose {
namespace {

using api = cl_icd_dispatch;
using launch_shape = std::tuple<std::uint32_t, std::array<std::uint64_t, 3>, std::array<std::uint32_t, 3>>;

constexpr std::size_t most_settled = 100'000;

struct known_kernels {
  std::mutex lock;
  std::unordered_map<cl_kernel, std::uint32_t> by_handle;
  std::map<std::pair<std::size_t, std::string>, std::uint32_t> by_name;
  std::set<launch_shape> settled;  ///< those that the observer wants no more
};

auto& kernels = *new known_kernels;
/// A driver's own thread runs callbacks, and waiting there would stop the commands that are waited for.
thread_local bool in_callback = false;

std::uint32_t kernel_number(cl_kernel kernel) {
  const std::scoped_lock held(kernels.lock);
  if (const auto found = kernels.by_handle.find(kernel); found != kernels.by_handle.end()) return found->second;
  const std::pair name(program_number(info<cl_program, &api::clGetKernelInfo>(kernel, CL_KERNEL_PROGRAM)),
                       text_info<&api::clGetKernelInfo>(kernel, CL_KERNEL_FUNCTION_NAME));
  auto& number = kernels.by_name[name];
  if (number == 0)
    request({{"op", "kernel"}, {"program", name.first}, {"name", name.second}}).at("number").get_to(number);
  return kernels.by_handle[kernel] = number;
}

/// One try at capturing a launch. The observer says after each step whether to go on, and whether to try again.
class launch_capture {
 public:
  explicit launch_capture(const command_record& record)
      : shape_(record.kernel, record.global, record.local),
        subject_{{"kernel", record.kernel}, {"global", record.global}, {"local", record.local}} {}

  static bool is_wanted(const command_record& record) {
    const std::scoped_lock held(kernels.lock);
    return !kernels.settled.contains({record.kernel, record.global, record.local});
  }

  void before(cl_command_queue queue, cl_kernel kernel, std::span<const std::size_t> offset,
              std::span<const cl_event> awaited) {
    if (!tell("launch", {{"queue", queue_number(queue)}})) return;
    attempt([&] {
      if (in_callback) throw std::runtime_error("it is launched from a callback");
      held_ = std::unique_lock(capture_gate());
      const snapshot made(queue, kernel);
      auto described = made.description();
      described["offset"] = std::vector(offset.begin(), offset.end());
      if (!tell("arguments", described)) return;
      wait_for(queue, awaited);
      if (tell("before", message::object(), made.contents())) taken_ = made;
    });
  }

  void after(cl_command_queue queue, cl_int error) {
    if (!taken_) return;
    attempt([&] {
      if (error != CL_SUCCESS) throw std::runtime_error("its launch fails: OpenCL error " + std::to_string(error));
      require_success(driver(queue).clFinish(queue));
      tell("after", message::object(), taken_.value().contents());
    });
  }

 private:
  static void require_success(cl_int error) {
    if (error != CL_SUCCESS) throw std::runtime_error("its queue fails: OpenCL error " + std::to_string(error));
  }

  /// A marker stands for those commands of the queue that are not timed, such as barriers.
  static void wait_for(cl_command_queue queue, std::span<const cl_event> awaited) {
    std::vector events(awaited.begin(), awaited.end());
    require_success(driver(queue).clEnqueueMarkerWithWaitList(queue, 0, nullptr, &events.emplace_back()));
    const bool done = wait_for_all(events);
    driver(queue).clReleaseEvent(events.back());
    if (!done) throw std::runtime_error("it waits for an event that the application sets later");
  }

  template <typename Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const std::exception& error) {
      tell("failed", {{"reason", error.what()}});
    }
  }

  bool tell(const char* op, message said, const std::vector<std::string>& payloads = {}) {
    said.update(subject_);
    said["op"] = op;
    const auto reply = request(said, payloads);
    const std::scoped_lock held(kernels.lock);
    if (reply.at("settled").get<bool>() && kernels.settled.size() < most_settled) kernels.settled.insert(shape_);
    return reply.at("go_on").get<bool>();
  }

  launch_shape shape_;
  message subject_;
  std::unique_lock<std::recursive_mutex> held_;
  std::optional<snapshot> taken_;
};

cl_int launch(cl_api_clEnqueueNDRangeKernel enqueue, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local, cl_uint count,
              const cl_event* awaited, cl_event* wanted) {
  const auto send = [&](cl_event* event) {
    return enqueue(queue, kernel, dimensions, offset, global, local, count, awaited, event);
  };
  if (queue == nullptr || kernel == nullptr || global == nullptr || dimensions > 3 || (count > 0 && awaited == nullptr))
    return send(wanted);
  command_record record;
  std::copy_n(global, dimensions, record.global.begin());
  if (local != nullptr) std::copy_n(local, dimensions, record.local.begin());
  quietly([&] { record.kernel = kernel_number(kernel); });
  if (!capturing() || !launch_capture::is_wanted(record)) return timed(queue, record, wanted, send);
  launch_capture capture(record);
  quietly([&] { capture.before(queue, kernel, {offset, offset != nullptr ? dimensions : 0}, {awaited, count}); });
  const cl_int error = timed(queue, record, wanted, send);
  quietly([&] { capture.after(queue, error); });
  return error;
}

struct event_callback {
  void (*function)(cl_event, cl_int, void*);
  void* data;

  static void run(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<event_callback> own(static_cast<event_callback*>(self));
    const bool nested = std::exchange(in_callback, true);
    own->function(event, status, own->data);
    in_callback = nested;
  }
};

}  // namespace

void add_launch_hooks(hook_table& table) {
  table.add<&api::clEnqueueNDRangeKernel>([](auto... all) { return launch(all...); });
  table.add<&api::clEnqueueTask>([](auto /*enqueue*/, auto queue, auto kernel, auto... rest) {
    constexpr std::size_t one = 1;
    return launch(driver(queue).clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &one, &one, rest...);
  });
  // The driver may give the handle to another kernel.
  table.add<&api::clReleaseKernel>([](auto release, auto kernel) {
    quietly([&] {
      const std::scoped_lock held(kernels.lock);
      kernels.by_handle.erase(kernel);
    });
    return release(kernel);
  });
  if (!capturing()) return;
  table.add<&api::clSetEventCallback>([](auto set, auto event, auto status, auto function, auto data) {
    if (function == nullptr) return set(event, status, function, data);
    return set(event, status, event_callback::run, new event_callback{function, data});
  });
}

}  // namespace clgauge::interpose
