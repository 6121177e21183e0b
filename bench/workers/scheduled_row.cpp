#include "workers/scheduled_row.hpp"

#include "clgauge/spec/kernel_file.hpp"

namespace clgauge {

std::vector<scheduled_row> schedule_of(const std::vector<row>& rows) {
  std::vector<scheduled_row> all;
  all.reserve(rows.size());
  for (const auto& each : rows) {
    all.push_back({each.name(), each.family, each.kernel ? each.kernel->name : each.family, each.size,
                   each.kernel && each.kernel->peak, each.default_size, each.tuned});
  }
  return all;
}

}  // namespace clgauge
