// Sends a report of ab, compare or history to standard output and to each --out, in the format that each asks for.
#pragma once

#include <functional>

#include "commands/options.hpp"
#include "output/output.hpp"

namespace clgauge::cli {

/// Throws input_error if an --out has no known format, cannot be written, or is one of `inputs`.
void require_report_files(const gate_options& given, const std::vector<std::filesystem::path>& inputs = {});

exit_code publish(const gate_options& given, const std::function<std::string(report_format)>& render);

/// Only to those files that a later report can replace.
void publish_draft(const gate_options& given, const std::function<std::string(report_format)>& render);

}  // namespace clgauge::cli
