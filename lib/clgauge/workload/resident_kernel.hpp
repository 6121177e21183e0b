// A kernel instance's launches with all of their data already on the device.
#pragma once

#include "clgauge/workload/bound_launches.hpp"
#include "clgauge/workload/kernel_instance.hpp"

namespace clgauge {

class resident_kernel {
 public:
  /// Outputs take the scratch slots from `first_slot` on.
  resident_kernel(workbench& bench, const kernel_instance& instance, std::size_t first_slot = 0);

  void poison_outputs();
  /// Gives the arguments that are computed in place their inputs again, and poisons scratch, in which a launch could
  /// otherwise leave its work for the next.
  void restore();
  void enqueue(trace& commands) { launches_.enqueue(bench_.device.queue(), commands); }
  /// Throws wrong_result if an input was changed, or any guard zone.
  void check_surroundings() const;

  /// What that name stands for in the end. Null for an argument that is not written.
  [[nodiscard]] device_memory* output(std::size_t argument) const {
    return buffers_[instance_.plan.arguments[argument].result].written.get();
  }
  /// What that held at the start; nothing if it was poison.
  [[nodiscard]] std::span<const std::byte> initial(std::size_t argument) const;

 private:
  struct buffers {
    std::shared_ptr<device_region> given;
    std::shared_ptr<device_memory> written;
    std::shared_ptr<image_region> image;  ///< that is only read, which no kernel can change
  };

  workbench& bench_;
  const kernel_instance& instance_;
  bound_launches launches_;
  std::vector<buffers> buffers_;
};

/// Memory with any contents: an image if that is described, and otherwise a buffer.
std::shared_ptr<device_memory> scratch_memory(workbench& bench, std::size_t slot, std::size_t bytes,
                                              const image_description* image);

}  // namespace clgauge
