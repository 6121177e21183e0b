// A kernel file's kernel, built for one variant, with its arguments held to its signature and its values set.
#pragma once

#include "clgauge/device/buffer.hpp"
#include "clgauge/spec/launch_plan.hpp"

namespace clgauge {

/// Throws unsupported if the device lacks a feature that the file needs.
void require_features(const device_info& device, const kernel_file& file);

std::string build_options(const kernel_file& file, const variant& chosen);

class bound_kernel {
 public:
  /// Throws build_error; input_error if the file and the signature differ; unsupported if the device cannot run it.
  bound_kernel(session& device, const kernel_file& file, const launch_plan& plan);

  void set_buffer(std::size_t argument, const device_region& memory);
  void set_image(std::size_t argument, const compute::memory_object& image) { kernel_.set_arg(argument, image.get()); }
  compute::event enqueue(compute::command_queue& queue, const compute::wait_list& after = {});

  /// The largest work-group that the driver promises to run.
  [[nodiscard]] std::size_t group_limit() const { return group_limit_; }

 private:
  compute::kernel kernel_;
  std::vector<std::size_t> global_;
  std::vector<std::size_t> local_;
  std::size_t group_limit_;
  bool past_limit_;
  /// Constant arguments that their guard zone would take past the device's limit: each one's size, and that part of it.
  std::map<std::size_t, std::pair<std::size_t, compute::buffer>> cut_short_;
};

}  // namespace clgauge
