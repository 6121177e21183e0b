// A plan's launches, built for its variant, with their arguments held to the signatures and their values set.
#pragma once

#include <boost/compute/image/image_sampler.hpp>

#include "clgauge/device/image.hpp"
#include "clgauge/workload/workload.hpp"

namespace clgauge {

struct kernel_parameter;

/// Throws unsupported if the device lacks a feature that the file needs.
void require_features(const device_info& device, const kernel_file& file);

class bound_launches {
 public:
  /// Throws build_error; input_error if the file and a signature differ; unsupported if the device cannot run them.
  bound_launches(workbench& bench, const kernel_file& file, const launch_plan& plan);

  /// What the kernels take that buffer for, if it is an image.
  [[nodiscard]] const image_description* image_of(std::size_t buffer) const;
  void set_memory(std::size_t buffer, const device_memory& memory);

  /// Each launch is of `phase` or, without one, of its kernel's name if there are several. Returns the last event.
  compute::event enqueue(compute::command_queue& queue, trace& commands, const std::string& phase = "",
                         const compute::wait_list& after = {});

  /// The largest work-group that the driver promises to run them all in.
  [[nodiscard]] std::size_t group_limit() const;

 private:
  struct launch {
    compute::kernel kernel;
    std::string entry;
    std::vector<std::size_t> global, offset, local;
    std::size_t group_limit;
    bool past_limit;
  };

  /// A parameter that gets a buffer, or with a length, a part of it.
  struct use {
    compute::kernel kernel;
    std::size_t parameter;
    std::size_t first = 0, length = 0;
    compute::buffer part;
  };

  void add_launch(workbench& bench, const kernel_file& file, const launch_plan& plan, const planned_launch& planned,
                  const compute::kernel& kernel, const std::vector<kernel_parameter>& parameters);
  void add_buffer(const session& device, const passed_argument& passed, const planned_argument& whole, bool constant,
                  use made);
  void set_sampler(const session& device, compute::kernel& kernel, std::size_t at, const passed_argument& passed);

  std::vector<launch> launches_;
  std::multimap<std::size_t, use> uses_;             ///< by buffer
  std::map<std::size_t, image_description> images_;  ///< likewise
  std::map<double, compute::image_sampler> samplers_;
};

}  // namespace clgauge
