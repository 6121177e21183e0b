// The two ways in. A loader that knows layers loads this library as one. The CUDA toolkit's does not, but takes it for
// a driver; it then offers no platform, and changes the tables of the real drivers, through which every loader calls.
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <cstring>
#include <list>

#include "hooks.hpp"
#include "observer.hpp"

namespace clgauge::interpose {
namespace {

struct changed_table {
  cl_icd_dispatch* address;
  std::size_t bytes;
  cl_icd_dispatch original;
};

/// Never destroyed, like all state here: an application may call OpenCL from its own destructors.
auto& changed = *new std::list<changed_table>;
bool is_layer = false;
cl_icd_dispatch behind_layer, layer;

/// Every OpenCL object begins with the address of its driver's table.
cl_icd_dispatch* table_of(const void* object) { return *static_cast<cl_icd_dispatch* const*>(object); }

void add_hooks(hook_table table) {
  add_queue_hooks(table);
  add_transfer_hooks(table);
  add_launch_hooks(table);
  add_program_hooks(table);
  if (capturing()) add_argument_hooks(table);
}

std::size_t table_bytes(cl_platform_id platform) {
  std::array<char, 1024> text{};
  table_of(platform)->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, text.size() - 1, text.data(), nullptr);
  const std::string_view version = text.data();
  if (version < "OpenCL 2.0") return offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties);
  if (version < "OpenCL 2.1") return offsetof(cl_icd_dispatch, clGetKernelSubGroupInfoKHR);
  if (version < "OpenCL 3.0") return offsetof(cl_icd_dispatch, clSetProgramReleaseCallback);
  return offsetof(cl_icd_dispatch, clSetContextDestructorCallback);
}

void change_table(cl_platform_id platform) {
  auto* table = table_of(platform);
  if (std::ranges::contains(changed, table, &changed_table::address)) return;
  const auto bytes = table_bytes(platform);
  const auto into_page = reinterpret_cast<std::uintptr_t>(table) % static_cast<std::uintptr_t>(getpagesize());
  if (mprotect(reinterpret_cast<std::byte*>(table) - into_page, into_page + bytes, PROT_READ | PROT_WRITE) != 0) return;
  std::memcpy(&changed.emplace_back(changed_table{table, bytes, {}}).original, table, bytes);
  add_hooks({*table, bytes});
}

void change_tables_of(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return;
  auto* find = reinterpret_cast<void* (*)(const char*)>(dlsym(handle, "clGetExtensionFunctionAddress"));
  auto* list = reinterpret_cast<cl_api_clGetPlatformIDs>(find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) return;
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) == CL_SUCCESS) std::ranges::for_each(platforms, change_table);
}

void change_all_tables() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with("OCL_ICD_") || std::string_view(*entry).starts_with("OPENCL_"))
      variables.emplace_back(*entry);
  }
  const auto reply = request({{"op", "drivers"}, {"variables", variables}});
  for (const auto& library : reply.at("libraries")) change_tables_of(library.get<std::string>());
}

}  // namespace

const cl_icd_dispatch& driver(const void* object) {
  if (is_layer) return behind_layer;
  for (const auto& each : changed) {
    if (object != nullptr && each.address == table_of(object)) return each.original;
  }
  return changed.front().original;
}

}  // namespace clgauge::interpose

using namespace clgauge::interpose;

void* clGetExtensionFunctionAddress(const char* /*func_name*/) {
  static bool asked = false;
  if (!std::exchange(asked, true) && !is_layer && meet_observer()) quietly(change_all_tables);
  return nullptr;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* size) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (size != nullptr) *size = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* behind, cl_uint* own_entries, const cl_icd_dispatch** own) {
  *own_entries = std::min<cl_uint>(entries, sizeof layer / sizeof(void*));
  *own = &layer;
  // A process may have a second loader, as a Python wheel brings one.
  if (std::exchange(is_layer, true)) return CL_SUCCESS;
  for (const auto& each : changed) std::memcpy(each.address, &each.original, each.bytes);
  std::memcpy(&behind_layer, behind, *own_entries * sizeof(void*));
  layer = behind_layer;
  if (meet_observer()) add_hooks({layer, *own_entries * sizeof(void*)});
  return CL_SUCCESS;
}
