#include "clgauge/device/shared_region.hpp"

#include <dlfcn.h>

#include "clgauge/base/error.hpp"

namespace clgauge {
namespace {

/// These are of OpenCL 2.0. Linked to, they would keep the program from starting with an older loader.
template <typename Result = cl_int, typename... Arguments>
Result call(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name));
  if (function == nullptr) throw unsupported("the OpenCL loader has no shared virtual memory");
  return function(arguments...);
}

template <typename... Arguments>
compute::event enqueue(const char* name, const compute::command_queue& queue, const compute::wait_list& after,
                       Arguments... arguments) {
  compute::event done;
  require_success(
      call(name, queue.get(), arguments..., static_cast<cl_uint>(after.size()), after.get_event_ptr(), &done.get()));
  return done;
}

compute::event copy(const compute::command_queue& queue, bool blocking, void* to, const void* from, std::size_t bytes,
                    const compute::wait_list& after = {}) {
  return enqueue("clEnqueueSVMMemcpy", queue, after, static_cast<cl_bool>(blocking), to, from, bytes);
}

}  // namespace

shared_region::shared_region(session& owner, std::size_t size)
    : mappable_memory(size, guarded(size)), owner_(owner), queue_(owner.queue()) {
  if (!std::ranges::contains(owner.info().features, "svm")) throw unsupported("no shared virtual memory");
  address_ =
      call<std::byte*>("clSVMAlloc", owner.context().get(), cl_mem_flags{CL_MEM_READ_WRITE}, capacity(), cl_uint{0});
  if (address_ == nullptr) throw compute::opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

// Unlike a buffer, it is freed at once, whatever commands still use it.
shared_region::~shared_region() {
  clFinish(queue_);
  reinterpret_cast<void (*)(cl_context, void*)>(dlsym(RTLD_DEFAULT, "clSVMFree"))(owner_.context(), address_);
}

void shared_region::pass_to(compute::kernel& kernel, std::size_t parameter, std::size_t first) const {
  require_success(call("clSetKernelArgSVMPointer", kernel.get(), static_cast<cl_uint>(parameter), address_ + first));
}

compute::event shared_region::upload(compute::command_queue& queue, const std::byte* from, bool blocking) {
  return copy(queue, blocking, address_, from, size());
}

compute::event shared_region::download(compute::command_queue& queue, std::byte* into, bool blocking,
                                       const compute::wait_list& after) const {
  return copy(queue, blocking, into, address_, size(), after);
}

void shared_region::copy_from(const device_region& source) {
  source.scan([this](std::size_t offset, std::span<const std::byte> piece) { write(offset, piece); });
}

std::byte* shared_region::map(cl_map_flags flags, compute::event& mapped) {
  mapped = enqueue("clEnqueueSVMMap", queue_, {}, cl_bool{CL_TRUE}, flags, address_, size());
  return address_;
}

compute::event shared_region::unmap(std::byte* mapped) { return enqueue("clEnqueueSVMUnmap", queue_, {}, mapped); }

void shared_region::scan(const visitor& visit) const {
  for (std::size_t offset = 0; offset < size();) {
    const auto piece = owner_.staging(size() - offset);
    // What an earlier reading left here must not pass for the result of one that the driver dropped.
    for (std::size_t at = 0; at < piece.size(); at += digest::piece_alignment) piece[at] = ~piece[at];
    read(offset, piece);
    visit(offset, piece);
    offset += piece.size();
  }
}

void shared_region::read(std::size_t offset, std::span<std::byte> into) const {
  copy(queue_, true, into.data(), address_ + offset, into.size());
}

void shared_region::write(std::size_t offset, std::span<const std::byte> from) {
  copy(queue_, true, address_ + offset, from.data(), from.size());
}

void shared_region::write_queued(std::size_t offset, std::span<const std::byte> from) {
  copy(queue_, false, address_ + offset, from.data(), from.size());
}

std::span<const std::byte> shared_region::read_queued(std::size_t offset, std::span<const std::byte> otherwise) const {
  const auto slot = owner_.pinned_slot(otherwise.size());
  std::ranges::copy(otherwise.first(slot.size()), slot.begin());
  copy(queue_, false, slot.data(), address_ + offset, slot.size());
  return slot;
}

void shared_region::fill(std::uint32_t pattern) {
  std::array<std::uint32_t, fill_alignment / sizeof pattern> wide{};
  wide.fill(pattern);
  enqueue("clEnqueueSVMMemFill", queue_, {}, address_, wide.data(), sizeof wide, capacity());
}

}  // namespace clgauge
