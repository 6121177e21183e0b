// Holds a launch's arguments to its kernel's parameters. Drivers compare only sizes, and some not even those: they
// would take a float for a uint, or a buffer for an image.
#pragma once

#include "clgauge/device/image.hpp"
#include "clgauge/device/signature.hpp"
#include "clgauge/workload/workbench.hpp"

namespace clgauge {

/// By the names of kernel files.
const std::map<std::string, cl_channel_order>& channel_orders();
cl_image_format format_of(const argument& image);

/// For a kernel without a signature: parameters of unknown types, which take what the launch gives them.
std::vector<kernel_parameter> assumed_parameters(const launch_plan& plan, const planned_launch& launch,
                                                 std::size_t count);

/// Every member throws input_error, naming the argument.
class signature_check {
 public:
  signature_check(workbench& bench, const kernel_file& file, std::size_t n, const planned_launch& launch,
                  const std::vector<kernel_parameter>& parameters);

  /// Of a value, laid out as its parameter is.
  [[nodiscard]] std::vector<std::byte> value(std::size_t at) const;
  [[nodiscard]] std::size_t local_bytes(std::size_t at) const;
  [[nodiscard]] image_description image(std::size_t at, const pixel_grid& grid) const;

 private:
  void check(std::size_t at) const;
  [[nodiscard]] record layout(const std::string& type, std::size_t at) const;
  [[nodiscard]] std::size_t parameter_size(std::size_t at) const;
  void require_size(std::size_t at, std::size_t bytes) const;
  [[noreturn]] void refuse(std::size_t at, const std::string& given, const std::string& wanted) const;

  workbench& bench_;
  const kernel_file& file_;
  std::size_t n_;
  const planned_launch& launch_;
  const std::vector<kernel_parameter>& parameters_;
};

}  // namespace clgauge
