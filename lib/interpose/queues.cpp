#include "queues.hpp"

#include <pthread.h>

#include <atomic>
#include <deque>
#include <map>
#include <set>

#include "hooks.hpp"

namespace clgauge::interpose {
namespace {

using api = cl_icd_dispatch;

/// Between waits, the commands are looked at after this many, or this many nanoseconds.
struct batch_limit {
  std::uint32_t commands;
  std::uint64_t time;
};
/// A CPU's events are cheapest while they are still in the cache. A GPU's driver is slow to answer about a command that
/// is not over.
constexpr batch_limit cpu_batch{32, 5'000'000}, gpu_batch{4096, 100'000'000};
/// How long commands may take while an event of the application's is not set.
constexpr std::uint64_t patience = 200'000'000;

struct queue_state {
  std::uint32_t number = 0;
  bool profiling_added = false;
  bool has_reported = false;
  batch_limit batch = cpu_batch;
  std::deque<std::pair<cl_event, command_record>> pending;
};

struct process_state {
  /// Releasing an event may run a callback of the application's, which may enqueue.
  std::recursive_mutex lock;
  std::recursive_mutex gate;
  std::atomic_int passes = 0;
  std::map<cl_command_queue, queue_state> queues;
  std::set<queue_state*> busy;
  std::set<cl_event> unset_events;
  std::uint32_t unseen = 0;
  std::uint64_t last_look = 0;
  bool looking = false;
};

process_state* state = new process_state;

cl_int status_of(cl_event event) {
  return info<cl_int, &api::clGetEventInfo>(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

bool read_stamp(cl_event event, cl_profiling_info name, std::uint64_t& into) {
  return driver(event).clGetEventProfilingInfo(event, name, sizeof into, &into, nullptr) == CL_SUCCESS;
}

/// Reads the stamps of a command that is over. Only the first of a queue needs the one that ties the clocks together.
bool is_over(cl_event event, command_record& record, bool first) {
  if (!read_stamp(event, CL_PROFILING_COMMAND_END, record.end)) {
    if (status_of(event) > CL_COMPLETE) return false;
    // It may have ended between the two questions.
    read_stamp(event, CL_PROFILING_COMMAND_END, record.end);
  }
  read_stamp(event, CL_PROFILING_COMMAND_START, record.start);
  if (first) read_stamp(event, CL_PROFILING_COMMAND_QUEUED, record.queued);
  return true;
}

void report_completed_of(queue_state& queue) {
  auto& pending = queue.pending;
  // In groups that stay in the cache, with one reading of the host's clock for each.
  for (std::size_t count = 64; count == 64;) {
    for (count = 0; count < std::min<std::size_t>(64, pending.size()); ++count) {
      if (!is_over(pending[count].first, pending[count].second, !queue.has_reported)) break;
      queue.has_reported = true;
    }
    const auto seen = count > 0 ? host_time() : 0;
    for (std::size_t done = 0; done < count; ++done) {
      auto [event, record] = pending.front();
      pending.pop_front();
      record.seen = seen;
      if (record.end > 0 || status_of(event) == CL_COMPLETE) report(record);
      driver(event).clReleaseEvent(event);
    }
  }
}

void register_queue(cl_command_queue queue, bool profiling_added) {
  auto* device = info<cl_device_id, &api::clGetCommandQueueInfo>(queue, CL_QUEUE_DEVICE);
  auto* platform = info<cl_platform_id, &api::clGetDeviceInfo>(device, CL_DEVICE_PLATFORM);
  const auto platform_name = text_info<&api::clGetPlatformInfo>(platform, CL_PLATFORM_NAME);
  std::vector<cl_device_id> siblings(256);
  driver(platform).clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, siblings.size(), siblings.data(), nullptr);
  const auto reply =
      request({{"op", "queue"},
               {"name", text_info<&api::clGetDeviceInfo>(device, CL_DEVICE_NAME)},
               {"driver", text_info<&api::clGetDeviceInfo>(device, CL_DRIVER_VERSION)},
               {"platform", platform_name},
               {"index", static_cast<std::size_t>(std::ranges::find(siblings, device) - siblings.begin()) % 256}});
  const std::scoped_lock held(state->lock);
  auto& known = state->queues[queue];
  known.number = reply.at("number").get<std::uint32_t>();
  known.profiling_added = profiling_added;
  const bool cpu = (info<cl_device_type, &api::clGetDeviceInfo>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  known.batch = cpu ? cpu_batch : gpu_batch;
}

queue_state& state_of(cl_command_queue queue) {
  const auto found = state->queues.find(queue);
  if (found != state->queues.end()) return found->second;
  // An extension's function made it.
  register_queue(queue, false);
  return state->queues[queue];
}

cl_command_queue registered(cl_command_queue queue, cl_command_queue_properties asked_for) {
  if (queue != nullptr) quietly([&] { register_queue(queue, (asked_for & CL_QUEUE_PROFILING_ENABLE) == 0); });
  return queue;
}

void add_creation_hooks(hook_table& table) {
  table.add<&api::clCreateCommandQueue>([](auto create, auto context, auto device, auto properties, auto error) {
    return registered(create(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error), properties);
  });
  table.add<&api::clCreateCommandQueueWithProperties>(
      [](auto create, auto context, auto device, auto given, auto error) {
        std::vector<cl_queue_properties> list;
        cl_command_queue_properties asked_for = 0;
        for (auto* pair = given; pair != nullptr && pair[0] != 0; pair += 2) {
          if (pair[0] == CL_QUEUE_PROPERTIES) asked_for = pair[1];
          if (pair[0] != CL_QUEUE_PROPERTIES) list.insert(list.end(), pair, pair + 2);
        }
        if ((asked_for & CL_QUEUE_ON_DEVICE) != 0) return create(context, device, given, error);
        list.insert(list.end(), {CL_QUEUE_PROPERTIES, asked_for | CL_QUEUE_PROFILING_ENABLE, 0});
        return registered(create(context, device, list.data(), error), asked_for);
      });
  table.add<&api::clGetCommandQueueInfo>([](auto query, auto queue, auto name, auto room, auto value, auto size) {
    const cl_int error = query(queue, name, room, value, size);
    if (error != CL_SUCCESS || name != CL_QUEUE_PROPERTIES || value == nullptr) return error;
    const std::scoped_lock held(state->lock);
    if (state->queues.contains(queue) && state->queues.at(queue).profiling_added)
      *static_cast<cl_command_queue_properties*>(value) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
    return error;
  });
}

void add_user_event_hooks(hook_table& table) {
  table.add<&api::clCreateUserEvent>([](auto create, auto context, auto error) {
    auto* event = create(context, error);
    const std::scoped_lock held(state->lock);
    if (event != nullptr) state->unset_events.insert(event);
    return event;
  });
  table.add<&api::clSetUserEventStatus>([](auto set, auto event, auto status) {
    const cl_int error = set(event, status);
    const std::scoped_lock held(state->lock);
    state->unset_events.erase(event);
    return error;
  });
}

}  // namespace

std::recursive_mutex& capture_gate() { return state->gate; }

void gate_pass::count(int change) {
  const auto held = change > 0 ? std::unique_lock(state->gate) : std::unique_lock<std::recursive_mutex>();
  state->passes += change;
}

std::uint32_t queue_number(cl_command_queue queue) {
  const std::scoped_lock held(state->lock);
  return state_of(queue).number;
}

void watch(cl_command_queue queue, cl_event event, const command_record& record) {
  // A handler that is registered after the driver's own runs before them.
  [[maybe_unused]] static const int at_exit = std::atexit([] { quietly(report_completed); });
  const std::scoped_lock held(state->lock);
  auto& own = state_of(queue);
  if (own.pending.empty()) state->busy.insert(&own);
  own.pending.emplace_back(event, record).second.queue = own.number;
  // A transfer may have been a wait.
  if (++state->unseen < own.batch.commands && record.enqueued < state->last_look + own.batch.time &&
      record.kind == command_kind::launch)
    return;
  state->last_look = record.enqueued;
  report_completed();
}

void report_completed() {
  const std::scoped_lock held(state->lock);
  if (std::exchange(state->looking, true)) return;
  state->unseen = 0;
  for (auto* each : state->busy) report_completed_of(*each);
  if (state->busy.size() > 1) std::erase_if(state->busy, [](const auto* each) { return each->pending.empty(); });
  state->looking = false;
}

bool wait_for_all(std::span<const cl_event> more) {
  const auto flush = [](cl_event event) {
    auto* queue = info<cl_command_queue, &api::clGetEventInfo>(event, CL_EVENT_COMMAND_QUEUE);
    if (queue != nullptr) driver(queue).clFlush(queue);
  };
  std::ranges::for_each(more, flush);
  auto last_busy = host_time();
  for (const auto start = last_busy;; usleep(100)) {
    const bool passing = state->passes > 0;
    const std::scoped_lock held(state->lock);
    report_completed();
    bool done = std::ranges::all_of(more, [](cl_event event) { return status_of(event) <= CL_COMPLETE; });
    for (const auto* each : state->busy) {
      if (each->pending.empty()) continue;
      flush(each->pending.front().first);
      done = false;
    }
    if (!done) last_busy = host_time();
    // A call that has not returned by then waits for the application, perhaps for this very thread.
    if (done && (!passing || host_time() > last_busy + 10 * patience)) return true;
    if (!done && !state->unset_events.empty() && last_busy > start + patience) return false;
  }
}

void add_queue_hooks(hook_table& table) {
  // The parent's commands are not the child's to report.
  [[maybe_unused]] static const int at_fork = pthread_atfork(nullptr, nullptr, [] { state = new process_state; });
  add_creation_hooks(table);
  if (capturing()) add_user_event_hooks(table);
  constexpr auto then_report = [](auto call, auto... arguments) {
    const cl_int error = call(arguments...);
    quietly(report_completed);
    return error;
  };
  table.add<&api::clFinish>(then_report);
  table.add<&api::clWaitForEvents>(then_report);
  table.add<&api::clReleaseCommandQueue>(then_report);
}

}  // namespace clgauge::interpose
