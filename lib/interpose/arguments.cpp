#include "arguments.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "hooks.hpp"

namespace clgauge::interpose {
namespace {

using api = cl_icd_dispatch;

struct known_objects {
  std::mutex lock;
  /// Handles stay after their release: no scalar is likely to equal one, and the driver uses them again.
  std::set<const void*> memories, samplers;
  std::map<const char*, std::size_t, std::greater<>> shared;  ///< allocations, with their bytes
  std::map<cl_kernel, kernel_arguments> kernels;
};

auto& objects = *new known_objects;

template <typename Step>
void locked(Step step) {
  quietly([&] {
    const std::scoped_lock held(objects.lock);
    step();
  });
}

void set_argument(cl_kernel kernel, cl_uint index, argument given) {
  auto& list = objects.kernels[kernel].list;
  list.resize(std::max<std::size_t>(list.size(), index + 1));
  list[index] = std::move(given);
}

argument argument_of(std::size_t size, const void* value) {
  if (value == nullptr) return {size};
  argument made{size, std::string(static_cast<const char*>(value), size)};
  void* handle = nullptr;
  if (size == sizeof handle) std::memcpy(&handle, value, size);
  if (objects.memories.contains(handle)) made.memory = static_cast<cl_mem>(handle);
  if (objects.samplers.contains(handle)) made.sampler = static_cast<cl_sampler>(handle);
  return made;
}

argument shared_argument(const char* pointer) {
  argument made{.size = sizeof pointer, .shared = pointer};
  if (const auto below = objects.shared.lower_bound(pointer); below != objects.shared.end())
    made.shared_bytes = below->second - std::min<std::size_t>(below->second, pointer - below->first);
  return made;
}

constexpr auto note_handle = [](auto create, auto... arguments) {
  auto* made = create(arguments...);
  constexpr bool is_memory = std::is_same_v<decltype(made), cl_mem>;
  if (made == nullptr) return made;
  locked([&] {
    (is_memory ? objects.memories : objects.samplers).insert(made);
    (is_memory ? objects.samplers : objects.memories).erase(made);
  });
  return made;
};

template <auto... Entries>
void note_handles(hook_table& table) {
  (table.add<Entries>(note_handle), ...);
}

void add_shared_memory_hooks(hook_table& table) {
  table.add<&api::clSVMAlloc>([](auto allocate, auto context, auto flags, auto size, auto alignment) {
    void* made = allocate(context, flags, size, alignment);
    const auto* start = static_cast<const char*>(made);
    if (made == nullptr) return made;
    locked([&] {
      // Allocations that lay there have been freed.
      objects.shared.erase(objects.shared.upper_bound(start + size), objects.shared.upper_bound(start));
      objects.shared[start] = size;
    });
    return made;
  });
  table.add<&api::clSetKernelArgSVMPointer>([](auto set, auto kernel, auto index, auto pointer) {
    const cl_int error = set(kernel, index, pointer);
    if (error == CL_SUCCESS)
      locked([&] { set_argument(kernel, index, shared_argument(static_cast<const char*>(pointer))); });
    return error;
  });
  table.add<&api::clSetKernelExecInfo>([](auto set, auto kernel, auto name, auto size, auto value) {
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) locked([&] { objects.kernels[kernel].indirect = size > 0; });
    return set(kernel, name, size, value);
  });
}

}  // namespace

kernel_arguments arguments_of(cl_kernel kernel) {
  const std::scoped_lock held(objects.lock);
  auto found = objects.kernels[kernel];
  found.list.resize(info<cl_uint, &api::clGetKernelInfo>(kernel, CL_KERNEL_NUM_ARGS));
  return found;
}

void add_argument_hooks(hook_table& table) {
  note_handles<&api::clCreateBuffer, &api::clCreateSubBuffer, &api::clCreateBufferWithProperties, &api::clCreateImage,
               &api::clCreateImage2D, &api::clCreateImage3D, &api::clCreateImageWithProperties, &api::clCreatePipe,
               &api::clCreateFromGLBuffer, &api::clCreateFromGLTexture, &api::clCreateSampler,
               &api::clCreateSamplerWithProperties>(table);
  table.add<&api::clSetKernelArg>([](auto set, auto kernel, auto index, auto size, auto value) {
    const cl_int error = set(kernel, index, size, value);
    if (error == CL_SUCCESS) locked([&] { set_argument(kernel, index, argument_of(size, value)); });
    return error;
  });
  table.add<&api::clCreateKernel>([](auto create, auto... arguments) {
    auto* kernel = create(arguments...);
    locked([&] { objects.kernels.erase(kernel); });
    return kernel;
  });
  table.add<&api::clCloneKernel>([](auto clone, auto original, auto error) {
    auto* kernel = clone(original, error);
    locked([&] { objects.kernels[kernel] = objects.kernels[original]; });
    return kernel;
  });
  add_shared_memory_hooks(table);
}

}  // namespace clgauge::interpose
