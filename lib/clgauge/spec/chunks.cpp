#include "clgauge/spec/chunks.hpp"

#include <algorithm>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"

namespace clgauge {
namespace {

constexpr std::size_t most_chunks = 16;
/// Below this, a chunk's commands cost more than its overlap gains.
constexpr std::size_t smallest_chunk = 64 * kibi;

[[noreturn]] void refuse(const std::string& why) { throw unsupported("the work cannot be cut into chunks: " + why); }

void require_pointwise(const argument& output, const launch_plan& whole, const launch_plan& chunk) {
  if (output.any_order) refuse("the order of " + output.name + " is free");
  for (const auto& expect : output.expect) {
    if (expect.kind >= expectation::form::kernel) refuse("no expression says what " + output.name + " depends on");
    std::set<std::string> names;
    for (const auto& each : expect.formulas) names.insert(each.second.names().begin(), each.second.names().end());
    for (const auto& name : names) {
      const bool follows_size = whole.numbers.contains(name) && whole.numbers.at(name) != chunk.numbers.at(name);
      if (name == "i" || name == "[]" || follows_size)
        refuse(output.name + " depends on its position, on other elements or on the size");
    }
  }
}

}  // namespace

std::vector<launch_plan> plan_chunks(const kernel_file& file, const device_facts& device, const launch_plan& whole) {
  const auto n = static_cast<std::size_t>(whole.numbers.at("n"));
  const auto length = (n + most_chunks * smallest_chunk - 1) / (most_chunks * smallest_chunk) * smallest_chunk;
  std::vector<launch_plan> chunks;
  try {
    for (std::size_t first = 0; first < n; first += length)
      chunks.push_back(plan_launch(file, device, std::min(length, n - first), whole.chosen));
  } catch (const input_error& error) {
    refuse(error.what());
  }
  for (std::size_t at = 0; at < file.arguments.size(); ++at) {
    const auto& declared = file.arguments[at];
    if (!declared.in_device_memory()) continue;
    if (declared.kind == argument_kind::image) refuse(declared.name + " is an image");
    require_pointwise(declared, whole, chunks.back());
    std::size_t bytes = 0;
    for (const auto& chunk : chunks) bytes += chunk.arguments[at].bytes;
    if (bytes != whole.arguments[at].bytes) refuse("the length of " + declared.name + " is not in proportion to n");
  }
  return chunks;
}

}  // namespace clgauge
