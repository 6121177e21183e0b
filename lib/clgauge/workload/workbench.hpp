// What the workloads of one worker share: the open device, their inputs and buffers, and the outputs that passed.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clgauge/base/time.hpp"
#include "clgauge/device/buffer.hpp"
#include "clgauge/spec/launch_plan.hpp"
#include "clgauge/verify/verified_outputs.hpp"
#include "clgauge/workload/buffer_cache.hpp"

namespace clgauge {

/// An input array on the host. It is shared, so nothing may write to it.
struct host_input {
  host_input(std::string name, std::size_t bytes) : key(std::move(name)), memory(bytes) {}

  std::string key;  ///< equal keys mean equal contents
  host_region memory;
  digest contents;
};

/// All that a workload will hold at once.
struct memory_need {
  std::vector<std::size_t> device_buffers;
  std::size_t host_bytes = 0;
};

class workbench {
 public:
  /// Scratch slots past those of any workload.
  static constexpr std::size_t flush_slot = 1'000'000;
  static constexpr std::size_t reference_slots = flush_slot + 1;

  explicit workbench(session& opened);

  /// Throws unsupported, with the numbers, if the device or the host lacks the room.
  void reserve(const memory_need& need);
  /// Room for a buffer beside the workload's own, so that it pushes none of those out of the cache.
  void reserve_more(std::size_t bytes);

  /// After an error that does not tell: whether the device still works, but lacks the room for what was last reserved.
  /// Empties the cache.
  bool lacks_reserved_room();

  /// The array under `key`, written by `make` if it is not in the cache.
  std::shared_ptr<host_input> input(const std::string& key, std::size_t bytes,
                                    const std::function<void(std::span<std::byte>)>& make);
  /// A copy of the input on the device, which the work must leave as it is.
  std::shared_ptr<device_region> on_device(const host_input& source);

  /// Memory with any contents. A workload that needs two of one size gives them different slots.
  std::shared_ptr<device_region> device_scratch(std::size_t slot, std::size_t bytes);
  /// The same with CL_MEM_ALLOC_HOST_PTR, and in shared virtual memory.
  std::shared_ptr<mappable_memory> host_side_scratch(std::size_t slot, std::size_t bytes);
  std::shared_ptr<mappable_memory> shared_scratch(std::size_t slot, std::size_t bytes);
  std::shared_ptr<host_region> host_scratch(std::size_t slot, std::size_t bytes, bool pinned = false);
  /// Fills host memory that the device is to fetch during a sample.
  void load_for_link(std::span<const std::byte> from, std::byte* to) const;

  session& device;
  device_facts facts;
  /// The rows are the user's own, whose faults no test has looked for. Buffers get margins, and more launches are
  /// checked.
  bool own_kernels = false;
  bool zero_copy = false;  ///< mapping a buffer moves nothing
  buffer_cache cache;
  verified_outputs passed;
  /// Shows that the worker is alive. May be called from any thread.
  std::function<void()> progress = [] {};
  /// Says what the worker is doing, in case it dies of it.
  std::function<void(const std::string&)> announce = [](const std::string&) {};
  /// Where data commands leave their files for all workers of a run. It need not exist yet.
  std::filesystem::path data_directory;
  std::map<std::pair<std::shared_ptr<const kernel_file>, std::size_t>, std::shared_ptr<const kernel_file>>
      prepared_files;
  /// The variant of the C++ workload that is being made.
  variant chosen;
  /// The longest launch since this was last set to 0, of the work or of its reference, without any compiling.
  seconds longest_launch{};

 private:
  std::size_t usual_cache_bytes_;
  std::size_t reserved_ = 0;
  std::vector<std::size_t> reserved_buffers_;
};

/// Throws wrong_result unless `memory` still equals `source` and its guard zone is whole.
void check_unchanged(const std::string& name, value_type type, const region& memory, const host_input& source);

}  // namespace clgauge
