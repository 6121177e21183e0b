// A JSON file among the user's caches, for what a run on a device found that saves the next one time.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "clgauge/results/json.hpp"

namespace clgauge {

/// Losing such a file costs only time, so neither member reports an error.
class cache_file {
 public:
  cache_file(std::string_view topic, const device_info& device);

  /// Calls `take` if the file is there and is JSON. It may throw if that is not what it expects.
  void read(const std::function<void(const json&)>& take) const;
  void write(const json& contents) const;

 private:
  std::filesystem::path path_;  ///< empty if the user has no home
};

}  // namespace clgauge
