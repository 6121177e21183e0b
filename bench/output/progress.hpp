// A progress bar on standard error, if that is a terminal.
#pragma once

#include <cstddef>
#include <string>

#include "clgauge/base/time.hpp"

namespace clgauge::cli {

class progress_bar {
 public:
  progress_bar(std::string title, std::size_t steps = 1);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  /// Begins the next step.
  void step(const std::string& name) { show(static_cast<double>(done_++) / static_cast<double>(steps_), name); }
  void show(double share, const std::string& name);

 private:
  std::string title_;
  std::size_t steps_;
  std::size_t done_ = 0;
  bool visible_;
  host_clock::time_point drawn_;
};

}  // namespace clgauge::cli
