#include "snapshot.hpp"

#include <memory>

namespace clgauge::interpose {
namespace {

using api = cl_icd_dispatch;

template <typename T>
T memory_info(cl_mem memory, cl_uint name) {
  return info<T, &api::clGetMemObjectInfo>(memory, name);
}

std::size_t image_info(cl_mem image, cl_uint name) { return info<std::size_t, &api::clGetImageInfo>(image, name); }

/// As a command takes it: layers follow the last dimension.
std::array<std::size_t, 3> region_of(cl_mem image) {
  std::array<std::size_t, 3> region{1, 1, 1};
  const auto type = memory_info<cl_mem_object_type>(image, CL_MEM_TYPE);
  region[0] = image_info(image, CL_IMAGE_WIDTH);
  if (type <= CL_MEM_OBJECT_IMAGE2D_ARRAY) region[1] = image_info(image, CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE3D) region[2] = image_info(image, CL_IMAGE_DEPTH);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) region[2] = image_info(image, CL_IMAGE_ARRAY_SIZE);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region[1] = image_info(image, CL_IMAGE_ARRAY_SIZE);
  return region;
}

void require(cl_int error) {
  if (error != CL_SUCCESS) throw std::runtime_error("its memory cannot be read: OpenCL error " + std::to_string(error));
}

bool is_memory(const argument& given) { return given.memory != nullptr || given.shared != nullptr; }

}  // namespace

snapshot::snapshot(cl_command_queue queue, cl_kernel kernel) : queue_(queue) {
  auto found = arguments_of(kernel);
  if (found.indirect) throw std::runtime_error("its shared memory holds pointers");
  arguments_ = std::move(found.list);
  for (const auto& each : arguments_) {
    if (each.size == 0) throw std::runtime_error("an extension's function set one of its arguments");
    if (!is_memory(each)) continue;
    const auto own = range_of(each);
    auto whole = own;
    std::erase_if(memories_, [&](const memory_range& other) {
      if (other.meets(own))
        whole = {own.object, std::min(whole.first, other.first), std::max(whole.end, other.end), own.is_image};
      return other.meets(own);
    });
    memories_.push_back(whole);
  }
}

snapshot::memory_range snapshot::range_of(const argument& given) {
  if (given.shared != nullptr) {
    if (given.shared_bytes == 0) throw std::runtime_error("it gets a pointer that is not from clSVMAlloc");
    const auto address = reinterpret_cast<std::uintptr_t>(given.shared);
    return {nullptr, address, address + given.shared_bytes};
  }
  const auto type = memory_info<cl_mem_object_type>(given.memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE) throw std::runtime_error("it gets a pipe");
  if (type != CL_MEM_OBJECT_BUFFER) {
    const auto region = region_of(given.memory);
    return {given.memory, 0, region[0] * region[1] * region[2] * image_info(given.memory, CL_IMAGE_ELEMENT_SIZE), true};
  }
  auto* parent = memory_info<cl_mem>(given.memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  const auto first = parent != nullptr ? memory_info<std::size_t>(given.memory, CL_MEM_OFFSET) : 0;
  return {parent != nullptr ? parent : given.memory, first,
          first + memory_info<std::size_t>(given.memory, CL_MEM_SIZE)};
}

message snapshot::describe(const argument& given) const {
  if (given.sampler != nullptr) {
    const auto setting = [&](cl_uint name) { return info<cl_uint, &api::clGetSamplerInfo>(given.sampler, name); };
    return {{"sampler",
             {setting(CL_SAMPLER_NORMALIZED_COORDS), setting(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE,
              setting(CL_SAMPLER_FILTER_MODE) - CL_FILTER_NEAREST}}};
  }
  if (!is_memory(given)) return {{"size", given.size}, {"value", given.value}};
  const auto own = range_of(given);
  const auto whole = std::ranges::find_if(memories_, [&](const memory_range& each) { return each.meets(own); });
  return {{"memory", whole - memories_.begin()}, {"first", own.first - whole->first}, {"size", own.end - own.first}};
}

message snapshot::description() const {
  message made{{"arguments", message::array()}, {"memories", message::array()}};
  for (const auto& each : arguments_) made["arguments"].push_back(describe(each));
  for (const auto& each : memories_) {
    message memory{{"bytes", each.end - each.first}};
    if (each.is_image) {
      const auto format = info<cl_image_format, &api::clGetImageInfo>(each.object, CL_IMAGE_FORMAT);
      memory["image"] = {{"type", memory_info<cl_mem_object_type>(each.object, CL_MEM_TYPE)},
                         {"channel_order", format.image_channel_order},
                         {"channel_type", format.image_channel_data_type},
                         {"extent", region_of(each.object)}};
    }
    made["memories"].push_back(std::move(memory));
  }
  return made;
}

void snapshot::read(const memory_range& range, char* into) const {
  const auto& calls = driver(queue_);
  const auto bytes = range.end - range.first;
  if (range.object == nullptr) {
    const auto* from = reinterpret_cast<const void*>(range.first);  // NOLINT(performance-no-int-to-ptr)
    return require(calls.clEnqueueSVMMemcpy(queue_, CL_TRUE, into, from, bytes, 0, nullptr, nullptr));
  }
  if (memory_info<cl_mem_object_type>(range.object, CL_MEM_TYPE) == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return read({info<cl_mem, &api::clGetImageInfo>(range.object, CL_IMAGE_BUFFER), 0, bytes}, into);
  constexpr std::array<std::size_t, 3> corner{};
  const auto region = range.is_image ? region_of(range.object) : corner;
  if ((memory_info<cl_mem_flags>(range.object, CL_MEM_FLAGS) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    return require(range.is_image ? calls.clEnqueueReadImage(queue_, range.object, CL_TRUE, corner.data(),
                                                             region.data(), 0, 0, into, 0, nullptr, nullptr)
                                  : calls.clEnqueueReadBuffer(queue_, range.object, CL_TRUE, range.first, bytes, into,
                                                              0, nullptr, nullptr));
  }
  cl_int error = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, cl_api_clReleaseMemObject> copy(
      calls.clCreateBuffer(memory_info<cl_context>(range.object, CL_MEM_CONTEXT), 0, bytes, nullptr, &error),
      calls.clReleaseMemObject);
  require(error);
  require(range.is_image ? calls.clEnqueueCopyImageToBuffer(queue_, range.object, copy.get(), corner.data(),
                                                            region.data(), 0, 0, nullptr, nullptr)
                         : calls.clEnqueueCopyBuffer(queue_, range.object, copy.get(), range.first, 0, bytes, 0,
                                                     nullptr, nullptr));
  require(calls.clFinish(queue_));
  read({copy.get(), 0, bytes}, into);
}

std::vector<std::string> snapshot::contents() const {
  std::vector<std::string> all;
  all.reserve(memories_.size());
  for (const auto& each : memories_) read(each, all.emplace_back(each.end - each.first, '\0').data());
  return all;
}

}  // namespace clgauge::interpose
