// A kernel instance's kernel with all of its data already on the device.
#pragma once

#include <boost/compute/image/image2d.hpp>

#include "clgauge/workload/bound_kernel.hpp"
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
  compute::event enqueue() { return kernel_.enqueue(bench_.device.queue()); }
  /// Throws wrong_result if an input was changed, or any guard zone.
  void check_surroundings() const;

  /// Null for an argument that is not written.
  [[nodiscard]] device_region* output(std::size_t argument) const { return buffers_[argument].written.get(); }

 private:
  struct buffers {
    std::shared_ptr<device_region> given;
    std::shared_ptr<device_region> written;
    std::shared_ptr<compute::image2d> image;
  };

  workbench& bench_;
  const kernel_instance& instance_;
  bound_kernel kernel_;
  std::vector<buffers> buffers_;
};

}  // namespace clgauge
