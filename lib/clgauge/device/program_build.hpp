// Builds a program in any of the forms of base/program_forms.hpp.
#pragma once

#include <boost/compute/program.hpp>

#include "clgauge/device/discovery.hpp"

namespace clgauge {

/// The message holds the compiler's log.
struct build_error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Throws build_error, and unsupported for a binary that is not for this device.
compute::program build_program(const compute::context& context, const device_info& device, const std::string& text,
                               const std::string& options);

}  // namespace clgauge
