// Google Benchmark's side of the result format: its repetitions, aggregates and time units, and its own files.
#pragma once

#include "clgauge/results/json.hpp"

namespace clgauge {

/// What stands for a row in the file's list of benchmarks.
std::vector<json> entries_of(const measurement& row, const result_layout& layout);

/// The row in nanoseconds, if this is the one of its entries that holds it whole.
std::optional<json> whole_row(json entry);

/// A file from any other program that uses the library. Throws if it is none.
run_result read_unchecked_run(const json& document);

}  // namespace clgauge
