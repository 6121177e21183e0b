// One launch of an application, as the interposed library saw it: bytes, and no types.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "clgauge/results/json_fields.hpp"

namespace clgauge {

/// In OpenCL's own constants.
struct captured_image {
  unsigned type = 0, channel_order = 0, channel_type = 0;
  std::array<std::size_t, 3> extent{};  ///< layers follow the last dimension
};

struct captured_memory {
  std::size_t bytes = 0;
  std::optional<captured_image> image;
  /// Files, which are the same if the launch changed nothing. The second is empty if the launch never ended.
  std::string before, after;
};

/// A part of a memory, a sampler or a value. With none of these it is local memory, or a null pointer.
struct captured_argument {
  std::optional<std::size_t> memory;
  std::size_t first = 0, size = 0;
  /// Whether it is normalized, then the ranks of its addressing and its filter.
  std::optional<std::array<unsigned, 3>> sampler;
  std::string value;  ///< in hexadecimal
};

struct captured_launch {
  std::string entry;
  std::string program;  ///< the lines of a kernel file that name it
  std::vector<std::size_t> global, local, offset;
  std::vector<captured_argument> arguments;
  std::vector<captured_memory> memories;

  [[nodiscard]] bool changed_nothing() const {
    return std::ranges::all_of(memories, [](const captured_memory& each) { return each.before == each.after; });
  }
};

struct replay_outcome {
  bool passed = false;
  /// Why not; or else how the check differs from the usual one, if it does.
  std::string remark;
  std::string text;  ///< of the kernel file
};

CLGAUGE_JSON(captured_image, type, channel_order, channel_type, extent)
CLGAUGE_JSON(captured_memory, bytes, image, before, after)
CLGAUGE_JSON(captured_argument, memory, first, size, sampler, value)
CLGAUGE_JSON(captured_launch, entry, program, global, local, offset, arguments, memories)
CLGAUGE_JSON(replay_outcome, passed, remark, text)

}  // namespace clgauge
