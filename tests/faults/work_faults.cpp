// Faults of launches and transfers: work that is dropped, cut short or damaged, and launches that kill.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include "layer.hpp"

namespace faults {
namespace {

/// Smaller transfers are the harness's own spot checks and guard zones.
constexpr std::size_t bulk = 16384;

/// The buffers among each kernel's arguments, by position.
std::map<cl_kernel, std::map<cl_uint, cl_mem>> buffer_arguments;
std::set<cl_mem> buffers;

cl_int pretend(cl_command_queue queue, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  return next().clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
}

void flip_bit(cl_command_queue queue, cl_mem buffer, std::size_t offset) {
  std::uint32_t word = 0;
  next().clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, sizeof word, &word, 0, nullptr, nullptr);
  word ^= 1U << 8U;
  next().clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, sizeof word, &word, 0, nullptr, nullptr);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  if (fires("creation_fails", size > 1'000'000)) {
    answer(error, cl_int{CL_MEM_OBJECT_ALLOCATION_FAILURE});
    return nullptr;
  }
  return *buffers.insert(next().clCreateBuffer(context, flags, size, host, error)).first;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem buffer = nullptr;
  if (value != nullptr && size == sizeof(void*)) std::memcpy(&buffer, value, size);
  if (index == 0) buffer_arguments[kernel].clear();
  if (buffers.contains(buffer)) buffer_arguments[kernel][index] = buffer;
  return next().clSetKernelArg(kernel, index, size, value);
}

void damage(cl_command_queue queue, cl_kernel kernel, std::size_t items, int launch) {
  const auto& arguments = buffer_arguments[kernel];
  if (arguments.empty()) return;
  auto* input = arguments.begin()->second;
  auto* output = arguments.rbegin()->second;
  if (fires("one_wrong_bit") || fires("wrong_after_some_launches", launch > 3)) flip_bit(queue, output, 40);
  if (fires("changes_an_input", launch == 1)) flip_bit(queue, input, 40);
  if (fires("writes_past_the_end")) flip_bit(queue, output, items * sizeof(float));
  if (fires("wrong_in_a_later_visit", launch > 40)) flip_bit(queue, output, 40);
  // The first worker to launch only signs the log.
  static const bool second_worker = is("wrong_in_the_second_round") && times_fired() == 1;
  if (fires("wrong_in_the_second_round") && second_worker) flip_bit(queue, output, 40);
  const float zero = 0;
  if (fires("loses_a_group"))
    next().clEnqueueWriteBuffer(queue, output, CL_TRUE, 0, sizeof zero, &zero, 0, nullptr, nullptr);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (!is_victim(kernel))
    return next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
  static int launches = 0;
  ++launches;
  if (fires("launch_crashes")) crash();
  if (fires("launch_hangs")) hang();
  if (fires("launch_exits")) std::_Exit(0);
  if (fires("allocation_fails_at_launch")) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (fires("launch_out_of_resources")) return CL_OUT_OF_RESOURCES;
  if (fires("prints")) std::printf("{\"noise\": \"from the driver\"}\n");
  if (fires("slow_launches")) usleep(300'000);
  if (fires("slow_submission")) usleep(4000);
  if (fires("drops_a_launch_within_a_train", launches == 7) || fires("drops_launches") ||
      fires("drops_launches_and_fills") || fires("drops_later_launches", launches > 3) ||
      fires("drops_one_timed_launch", launches == 3)) {
    return pretend(queue, waits, wait_list, event);
  }
  std::vector<size_t> range(global, global + dimensions);
  if (fires("launches_half")) range[0] /= 2;
  const cl_int error =
      next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, range.data(), local, waits, wait_list, event);
  if (fires("launches_wait")) next().clFinish(queue);
  damage(queue, kernel, global[0], launches);
  return error;
}

/// Stands for hardware that is quicker on data that is untouched, compressible or well aligned, or that stays on the
/// host. The harness must give it no such chance.
void inspect_upload(cl_mem buffer, const void* source, std::size_t size) {
  cl_mem_flags flags = 0;
  next().clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  const auto* bytes = static_cast<const unsigned char*>(source);
  std::set<int> pairs;
  for (std::size_t at = 0; at < size; at += 4) pairs.insert(bytes[at + 3] * 256 + bytes[at + 2]);
  const bool random = pairs.size() > std::min<std::size_t>(size / 4, 65536) / 2;
  if (!random || (flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0 ||
      reinterpret_cast<std::uintptr_t>(source) % 64 != 0)
    crash();
}

cl_int write(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void* source,
             cl_uint waits, const cl_event* wait_list, cl_event* event) {
  static int writes = 0;
  const bool measured = size >= bulk && blocking == CL_FALSE;
  if (fires("punishes_easy_data", measured)) inspect_upload(buffer, source, size);
  if (fires("drops_writes", measured) || fires("drops_repeated_writes", measured && ++writes > 2))
    return pretend(queue, waits, wait_list, event);
  return next().clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, source, waits, wait_list, event);
}

cl_int read(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void* target,
            cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (fires("drops_reads", size >= bulk)) return pretend(queue, waits, wait_list, event);
  if (fires("reads_short", size >= bulk)) size -= 4;
  return next().clEnqueueReadBuffer(queue, buffer, blocking, offset, size, target, waits, wait_list, event);
}

cl_int copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size,
            cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (fires("drops_copies")) return pretend(queue, waits, wait_list, event);
  return next().clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, waits, wait_list, event);
}

cl_int fill(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size,
            cl_uint waits, const cl_event* wait_list, cl_event* event) {
  if (fires("drops_fills") || fires("drops_launches_and_fills")) return pretend(queue, waits, wait_list, event);
  return next().clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, waits, wait_list, event);
}

}  // namespace

void install_work_faults(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_buffer;
  table.clSetKernelArg = set_argument;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueWriteBuffer = write;
  table.clEnqueueReadBuffer = read;
  table.clEnqueueCopyBuffer = copy;
  table.clEnqueueFillBuffer = fill;
}

}  // namespace faults
