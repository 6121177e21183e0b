// Where a run's results go, and that none is lost on the way.
#pragma once

#include <set>

#include "commands/options.hpp"
#include "output/output.hpp"

namespace clgauge::cli {

/// Throws input_error if the files cannot be written, would replace an input, or cannot hold that many devices.
void require_destinations(const options& given, const std::vector<row>& rows, std::size_t devices);

/// `first`: no other device's text comes before it.
std::string render(const run_result& run, run_format format, const result_layout& layout, const options& given,
                   bool first);

/// One device's files. They are written after each round, so that a run that is killed keeps its finished rounds.
class result_files {
 public:
  explicit result_files(const options& given);

  /// Whatever keeps it from being written shows at the end, if it lasts.
  void checkpoint(const run_result& run);
  /// `unable` if the results could not be saved. They then go to standard error, so that the run is not lost.
  exit_code save(const run_result& run);

 private:
  void write(const run_result& run, bool last);
  /// Where the text went.
  std::filesystem::path put(const std::filesystem::path& path, const std::string& text, bool has_rows, bool last);

  const options& given_;
  std::filesystem::path path_;
  std::set<std::filesystem::path> written_;
};

}  // namespace clgauge::cli
