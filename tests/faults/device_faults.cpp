// Faults of discovery, and of what a device says about itself.
#include <array>

#include "layer.hpp"

namespace faults {
namespace {

bool is_rusticl(cl_platform_id platform) {
  std::array<char, 256> name{};
  next().clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
  return std::string_view(name.data()) == "rusticl";
}

cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices, cl_uint* count) {
  if (fires("one_platform_crashes", is_rusticl(platform))) crash();
  if (fires("one_platform_hangs", is_rusticl(platform))) hang();
  if (fires("one_platform_fails", is_rusticl(platform))) return CL_OUT_OF_HOST_MEMORY;
  return next().clGetDeviceIDs(platform, type, room, devices, count);
}

cl_int device_info(cl_device_id device, cl_device_info which, size_t size, void* value, size_t* size_ret) {
  if (fires("odd_name", which == CL_DEVICE_NAME)) {
    constexpr std::array name = std::to_array("=cmd|../<b>\"x\"\033[31m\xFF");
    answer(value, name);
    answer(size_ret, name.size());
    return CL_SUCCESS;
  }
  const cl_int error = next().clGetDeviceInfo(device, which, size, value, size_ret);
  if (fires("big_endian", which == CL_DEVICE_ENDIAN_LITTLE)) answer(value, cl_bool{CL_FALSE});
  if (fires("small_allocations", which == CL_DEVICE_MAX_MEM_ALLOC_SIZE)) answer(value, cl_ulong{1} << 20U);
  if (fires("endless_memory", which == CL_DEVICE_MAX_MEM_ALLOC_SIZE || which == CL_DEVICE_GLOBAL_MEM_SIZE))
    answer(value, cl_ulong{1} << 50U);
  if (fires("no_cache", which == CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)) answer(value, cl_ulong{0});
  // No fault, but the only way to take a GPU's paths on a machine without one.
  if (fires("separate_memory", which == CL_DEVICE_TYPE)) answer(value, cl_device_type{CL_DEVICE_TYPE_GPU});
  if (fires("separate_memory", which == CL_DEVICE_HOST_UNIFIED_MEMORY)) answer(value, cl_bool{CL_FALSE});
  return error;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* data, cl_int* error) {
  if (fires("context_crashes")) crash();
  if (!fires("context_fails")) return next().clCreateContext(properties, count, devices, notify, data, error);
  answer(error, cl_int{CL_DEVICE_NOT_AVAILABLE});
  return nullptr;
}

}  // namespace

void install_device_faults(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = device_ids;
  table.clGetDeviceInfo = device_info;
  table.clCreateContext = create_context;
}

}  // namespace faults
