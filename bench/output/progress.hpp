// A progress bar on standard error, if that is a terminal.
#pragma once

#include <string>

#include "clgauge/base/time.hpp"

namespace clgauge::cli {

class progress_bar {
 public:
  explicit progress_bar(std::string title);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  void show(double share, const std::string& name);

 private:
  std::string title_;
  bool visible_;
  host_clock::time_point drawn_;
};

}  // namespace clgauge::cli
