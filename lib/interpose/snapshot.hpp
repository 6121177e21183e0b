// A launch's arguments as the observer gets them, and the contents of the memory among them.
#pragma once

#include "arguments.hpp"
#include "observer.hpp"

namespace clgauge::interpose {

/// Its members throw std::runtime_error with the reason why the launch cannot be captured.
class snapshot {
 public:
  snapshot(cl_command_queue queue, cl_kernel kernel);

  /// The "arguments", and the "memories" that they point into. Those that overlap share one.
  [[nodiscard]] message description() const;
  /// Of each memory, now. No command may be at work on them.
  [[nodiscard]] std::vector<std::string> contents() const;

 private:
  /// An image, or bytes of a buffer that is no sub-buffer. Without either, they are addresses of shared memory.
  struct memory_range {
    cl_mem object = nullptr;
    std::size_t first = 0, end = 0;
    bool is_image = false;

    [[nodiscard]] bool meets(const memory_range& other) const {
      return object == other.object && first < other.end && other.first < end;
    }
  };

  static memory_range range_of(const argument& given);
  [[nodiscard]] message describe(const argument& given) const;
  void read(const memory_range& range, char* into) const;

  cl_command_queue queue_;
  std::vector<argument> arguments_;
  std::vector<memory_range> memories_;
};

}  // namespace clgauge::interpose
