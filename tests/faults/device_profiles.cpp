// Imitations of GPUs, as their drivers' sources describe them: what they say of themselves, and where they differ.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <regex>

#include "layer.hpp"

namespace faults {
namespace {

constexpr cl_ulong kibi = 1024, mebi = kibi * kibi;

struct profile {
  const char *fault, *name, *version, *extensions;
  cl_ulong memory, reported_cache, true_cache;
  bool unified = false;
  bool slow_when_idle = false;
  /// What it can really allocate at once, past which it says CL_OUT_OF_RESOURCES.
  cl_ulong room = ~cl_ulong{0};
  double memory_rate = 100e9;
};

constexpr std::array profiles{
    profile{"mi300", "gfx942:sramecc+:xnack-", "OpenCL 2.0", "cl_khr_fp64 cl_amd_device_attribute_query", 4096 * mebi,
            32 * kibi, 256 * mebi},
    profile{"arc", "Intel(R) Arc(TM) A770 Graphics", "OpenCL 3.0 NEO", "cl_khr_pci_bus_info", 1024 * mebi, 16 * mebi,
            16 * mebi, false, true, 600 * mebi},
    profile{"iris", "Intel(R) Iris(R) Xe Graphics", "OpenCL 3.0 NEO", "cl_khr_pci_bus_info", 1024 * mebi, 0, 4 * mebi,
            true, true},
    profile{"mali", "Mali-T860 (Panfrost)", "OpenCL 1.2", "cl_khr_integer_dot_product", 512 * mebi, 0, 256 * kibi, true,
            true, 160 * mebi, 4e9},
    profile{"h20", "NVIDIA H20", "OpenCL 3.0 CUDA", "cl_khr_fp64 cl_nv_device_attribute_query cl_khr_pci_bus_info",
            256 * mebi, mebi, 8 * mebi}};

cl_icd_dispatch behind;
const profile* imitated = nullptr;
std::map<cl_mem, cl_ulong> allocations;
std::map<cl_uint, std::uint64_t> latest_arguments;  ///< of any kernel, by position
std::uint64_t spin_turns = 0;
std::map<cl_event, cl_ulong> durations, earlier_starts;

bool imitates(std::string_view name) { return imitated->fault == name; }

std::string name_of(cl_kernel kernel) {
  std::array<char, 256> name{};
  next().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  return name.data();
}

cl_int device_info(cl_device_id device, cl_device_info which, size_t size, void* value, size_t* size_ret) {
  fires(imitated->fault);
  const auto bytes = [&](const void* from, std::size_t count) {
    if (value != nullptr) std::memcpy(value, from, std::min(size, count));
    answer(size_ret, count);
    return CL_SUCCESS;
  };
  const auto text = [&](const char* said) { return bytes(said, std::strlen(said) + 1); };
  const auto plain = [&](auto said) { return bytes(&said, sizeof said); };
  switch (which) {
    case CL_DEVICE_NAME:
      return text(imitated->name);
    case CL_DEVICE_VERSION:
      return text(imitated->version);
    case CL_DEVICE_EXTENSIONS:
      return text(imitated->extensions);
    case CL_DEVICE_PROFILE:
      return text(imitates("mali") ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_TYPE:
      return plain(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return plain(static_cast<cl_bool>(imitated->unified));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return plain(imitated->memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return plain(imitated->memory / 2);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return plain(imitated->reported_cache);
    case 0x4000:
      return plain(cl_uint{9});  // NVIDIA's capability
    case 0x4001:
      return plain(cl_uint{0});
    case 0x4037:
      return plain(std::array<cl_uchar, 24>{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 0});
    case 0x4038:
      return text("AMD Instinct MI300X");
    case 0x410F:
      return plain(std::array<cl_uint, 4>{0, 3, 0, 0});
    default:
      return behind.clGetDeviceInfo(device, which, size, value, size_ret);
  }
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* error) {
  cl_ulong total = size;
  for (const auto& each : allocations) total += each.second;
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) return behind.clCreateBuffer(context, flags, size, host, error);
  if (total > imitated->room) {
    fires("ran_out_of_resources");
    answer(error, cl_int{CL_OUT_OF_RESOURCES});
    return nullptr;
  }
  auto* made = behind.clCreateBuffer(context, flags, size, host, error);
  allocations[made] = size;
  return made;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const auto source = source_of(program);
  if (imitates("mali") && std::strstr(options, "-cl-std=CL3.0") != nullptr) return CL_INVALID_BUILD_OPTIONS;
  if (imitates("mali") && std::regex_search(source, std::regex(R"(\bulong\b|#define T long)")))
    return CL_BUILD_PROGRAM_FAILURE;
  return behind.clBuildProgram(program, count, devices, options, notify, data);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  auto& kept = latest_arguments[index] = 0;
  if (value != nullptr && size <= sizeof kept) std::memcpy(&kept, value, size);
  if (index == 2 && name_of(kernel) == "spin") spin_turns = kept;
  return behind.clSetKernelArg(kernel, index, size, value);
}

/// Gives the sweep's result without its work, and the time that it would take with that cache.
cl_int sweep(cl_command_queue queue, std::size_t items, cl_event* event) {
  auto* sums = std::bit_cast<cl_mem>(latest_arguments[1]);
  const auto words = 4 * latest_arguments[2], passes = latest_arguments[3];
  const cl_uint zero = 0, total = words / 2 * (words - 1) * 2'654'435'761U * passes;
  next().clEnqueueFillBuffer(queue, sums, &zero, sizeof zero, 0, items * sizeof zero, 0, nullptr, nullptr);
  const cl_int error =
      next().clEnqueueFillBuffer(queue, sums, &total, sizeof total, 0, sizeof total, 0, nullptr, event);
  const double rate = imitated->memory_rate * (4 * words <= imitated->true_cache ? 2.5 : 1);
  durations[*event] = static_cast<cl_ulong>(static_cast<double>(4 * words * passes) / rate * 1e9);
  return error;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint count, const cl_event* after, cl_event* event) {
  const auto name = name_of(kernel);
  if (name == "prepare") return CL_SUCCESS;
  if (name == "sweep") return sweep(queue, global[0], event);
  const bool slow_memory = fires("slow_memory", name == "read_all");
  if (!slow_memory && (name != "spin" || !imitated->slow_when_idle))
    return behind.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, after, event);
  // The chain takes 100 ns a step, for any number of work-items.
  const auto length = slow_memory ? 40'000'000 : spin_turns * 256 * 100;
  usleep(length / 1000 + 20);
  const cl_int error =
      behind.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, after, event);
  if (event != nullptr) earlier_starts[*event] = length;
  return error;
}

cl_int profiling_info(cl_event event, cl_profiling_info which, size_t size, void* value, size_t* size_ret) {
  const bool imitation = which == CL_PROFILING_COMMAND_END && durations.contains(event);
  const cl_int error =
      behind.clGetEventProfilingInfo(event, imitation ? CL_PROFILING_COMMAND_START : which, size, value, size_ret);
  if (imitation) *static_cast<cl_ulong*>(value) += durations.at(event);
  if (which == CL_PROFILING_COMMAND_START && error == CL_SUCCESS && earlier_starts.contains(event))
    *static_cast<cl_ulong*>(value) -= earlier_starts.at(event);
  return error;
}

/// The application's references to each object beyond its first. The driver's own count includes those of commands.
std::map<const void*, int> further_references;

template <auto Retain, typename Object>
cl_int retain(Object object) {
  ++further_references[object];
  return (behind.*Retain)(object);
}

template <auto Release, typename Object>
cl_int release(Object object) {
  if (further_references[object]-- == 0) {
    further_references.erase(object);
    if constexpr (std::is_same_v<Object, cl_mem>) {
      allocations.erase(object);
    } else {
      durations.erase(object);
      earlier_starts.erase(object);
    }
  }
  return (behind.*Release)(object);
}

}  // namespace

void install_device_profile(cl_icd_dispatch& table) {
  for (const auto& each : profiles) imitated = is(each.fault) ? &each : imitated;
  if (imitated == nullptr) return;
  behind = table;
  table.clGetDeviceInfo = device_info;
  table.clCreateBuffer = create_buffer;
  table.clRetainMemObject = retain<&cl_icd_dispatch::clRetainMemObject>;
  table.clReleaseMemObject = release<&cl_icd_dispatch::clReleaseMemObject>;
  table.clRetainEvent = retain<&cl_icd_dispatch::clRetainEvent>;
  table.clReleaseEvent = release<&cl_icd_dispatch::clReleaseEvent>;
  table.clBuildProgram = build;
  table.clSetKernelArg = set_argument;
  table.clEnqueueNDRangeKernel = launch;
  table.clGetEventProfilingInfo = profiling_info;
}

}  // namespace faults
