#include "clgauge/device/session.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <bit>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/region.hpp"
#include "clgauge/device/signature.hpp"
#include "clgauge/platform/host.hpp"

namespace clgauge {
namespace {

constexpr std::size_t min_staging = 4 * mebi;
constexpr std::size_t max_staging = 128 * mebi;
constexpr std::size_t slot_bytes = 64;
constexpr std::size_t slot_count = 256;
constexpr std::size_t most_programs = 400;

// Boost.Compute's own program caches ignore the source.
std::string program_key(const std::string& source, const std::string& options) { return fingerprint(source) + options; }

constexpr const char* unoptimised = " -cl-opt-disable";

bool can_create_kernels(const compute::program& program) {
  return std::ranges::all_of(kernel_names(program), [&](const std::string& name) {
    auto* kernel = clCreateKernel(program, name.c_str(), nullptr);
    if (kernel != nullptr) clReleaseKernel(kernel);
    return kernel != nullptr;
  });
}

}  // namespace

session::session(const compute::device& device, bool guard_zones)
    : device_(device), info_(describe(device)), guard_zones_(guard_zones), context_(device) {
  // Allocating waits for the queue, which is blocked when the slots are needed.
  slots_ = allocate_pinned(slot_count * slot_bytes);
}

compute::command_queue& session::queue(std::size_t index) {
  return queues_.try_emplace(index, context_, device_, compute::command_queue::enable_profiling).first->second;
}

void session::finish() {
  for (auto& entry : queues_) entry.second.finish();
}

compute::program session::program(const std::string& source, const std::string& options) {
  const auto key = program_key(source, options);
  if (const auto found = programs_.find(key); found != programs_.end()) return found->second;
  const auto start = host_clock::now();
  auto program = build_program(context_, info_, source, options);
  build_time_ += since(start);
  // Oclgrind cannot run all that its optimiser makes, and then builds a program whose kernels cannot be created.
  if (!guard_zones_ && !can_create_kernels(program)) {
    if (options.ends_with(unoptimised))
      throw unsupported("the simulator cannot run this kernel; that is no fault of the kernel's");
    spdlog::info("the simulator cannot run the optimised kernel, so it is built again without optimisation");
    program = this->program(source, options + unoptimised);
  }
  program_order_.push_back(key);
  if (program_order_.size() > most_programs) {
    programs_.erase(program_order_.front());
    program_order_.pop_front();
  }
  return programs_[key] = program;
}

std::shared_ptr<std::byte> session::allocate_pinned(std::size_t bytes) {
  // OpenCL has no call for this: a mapped ALLOC_HOST_PTR buffer is what drivers pin.
  const compute::buffer backing(context_, bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
  auto* memory = static_cast<std::byte*>(queue().enqueue_map_buffer(backing, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
  if (info_.is_cpu()) fault_in({memory, bytes});
  return {memory, [backing, owner = queue()](std::byte* mapped) {
            clEnqueueUnmapMemObject(owner.get(), backing.get(), mapped, 0, nullptr, nullptr);
            clFinish(owner.get());
          }};
}

std::span<std::byte> session::staging(std::size_t wanted) {
  if (const auto bytes = std::clamp(std::bit_ceil(wanted), min_staging, max_staging); bytes > staging_bytes_) {
    staging_ = allocate_pinned(bytes);
    staging_bytes_ = bytes;
  }
  return {staging_.get(), std::min(wanted, staging_bytes_)};
}

std::span<std::byte> session::pinned_slot(std::size_t bytes) {
  return {slots_.get() + slots_used_++ % slot_count * slot_bytes, std::min(bytes, slot_bytes)};
}

checksum session::checksum_of(const compute::buffer& buffer, std::size_t bytes) {
  if (!checksum_kernel_) checksum_kernel_.emplace(*this);
  return checksum_kernel_->of(buffer, bytes);
}

}  // namespace clgauge
