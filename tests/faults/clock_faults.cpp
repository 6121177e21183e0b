// Faults of events: their timestamps, their status, and waiting for them.
#include "layer.hpp"

namespace faults {
namespace {

cl_ulong true_stamp(cl_event event, cl_profiling_info which) {
  cl_ulong stamp = 0;
  next().clGetEventProfilingInfo(event, which, sizeof stamp, &stamp, nullptr);
  return stamp;
}

bool is_kernel(cl_event event) {
  cl_command_type type = 0;
  next().clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  return type == CL_COMMAND_NDRANGE_KERNEL;
}

cl_ulong false_end(cl_event event, cl_ulong start, cl_ulong end) {
  static int readings = 0;
  if (fires("zero_durations")) return start;
  if (fires("constant_durations")) return start + 5000;
  if (fires("ends_before_start")) return start - 1000;
  if (fires("short_durations")) return start + (end - start) * 7 / 10;
  if (fires("long_durations")) return start + (end - start) * 3;
  if (fires("short_transfers", !is_kernel(event))) return start + (end - start) / 10;
  // The device probe reads fewer than this.
  if (fires("clock_breaks_later", ++readings > 150)) return start + (end - start) * 1000;
  return end;
}

cl_int profiling_info(cl_event event, cl_profiling_info which, size_t size, void* value, size_t* size_ret) {
  if (fires("no_timestamps")) return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_int error = next().clGetEventProfilingInfo(event, which, size, value, size_ret);
  if (error != CL_SUCCESS) return error;
  auto stamp = true_stamp(event, which);
  if (which == CL_PROFILING_COMMAND_END) stamp = false_end(event, true_stamp(event, CL_PROFILING_COMMAND_START), stamp);
  if (fires("zero_timestamps")) stamp = 0;
  if (fires("coarse_clock")) stamp -= stamp % 4'000'000;
  if (fires("fast_clock")) stamp += stamp / 4;
  if (fires("slow_clock")) stamp -= stamp / 4;
  if (fires("clock_in_microseconds")) stamp /= 1000;
  if (fires("queued_on_another_clock", which == CL_PROFILING_COMMAND_QUEUED)) stamp -= 1'000'000'000;
  answer(value, stamp);
  return CL_SUCCESS;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  return fires("wait_returns_early") ? CL_SUCCESS : next().clWaitForEvents(count, events);
}

cl_int event_info(cl_event event, cl_event_info which, size_t size, void* value, size_t* size_ret) {
  const cl_int error = next().clGetEventInfo(event, which, size, value, size_ret);
  if (which != CL_EVENT_COMMAND_EXECUTION_STATUS) return error;
  if (fires("always_complete")) answer(value, cl_int{CL_COMPLETE});
  if (fires("kernels_end_in_error", is_kernel(event))) answer(value, cl_int{CL_OUT_OF_RESOURCES});
  return error;
}

}  // namespace

void install_clock_faults(cl_icd_dispatch& table) {
  table.clGetEventProfilingInfo = profiling_info;
  table.clWaitForEvents = wait_for_events;
  table.clGetEventInfo = event_info;
}

}  // namespace faults
