#include "clgauge/device/stamps.hpp"

#include <boost/compute/event.hpp>

namespace clgauge {

std::optional<stamps> read_stamps(const boost::compute::event& event) {
  stamps read;
  const auto get = [&](cl_profiling_info which, std::uint64_t& into) {
    return clGetEventProfilingInfo(event.get(), which, sizeof into, &into, nullptr) == CL_SUCCESS;
  };
  if (!get(CL_PROFILING_COMMAND_START, read.start) || !get(CL_PROFILING_COMMAND_END, read.end)) return std::nullopt;
  get(CL_PROFILING_COMMAND_QUEUED, read.queued);
  return read;
}

}  // namespace clgauge
