// Oclgrind as a sanitizer. It exits with 0 whatever it finds, so its log is what counts.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clgauge::cli {

class sanitizer {
 public:
  /// Throws input_error if Oclgrind is not installed.
  sanitizer();
  sanitizer(const sanitizer&) = delete;
  sanitizer& operator=(const sanitizer&) = delete;
  ~sanitizer();

  /// The words that go before a worker's command.
  [[nodiscard]] std::vector<std::string> wrapper() const;
  /// The first reports since the last call; empty if there are none.
  [[nodiscard]] std::string take_findings() const;

 private:
  std::filesystem::path log_;
};

}  // namespace clgauge::cli
