// Verdicts and change points as text, Markdown, JSON or JUnit XML.
#pragma once

#include <span>

#include "clgauge/results/history.hpp"
#include "options.hpp"
#include "output.hpp"

namespace clgauge::cli {

/// Throws input_error if an --out has no known format, or cannot be written.
void require_report_files(const gate_options& given);

/// Prints the report, writes each --out, and returns the exit code.
exit_code report_verdicts(std::span<const comparison> devices, const gate_options& given);
exit_code report_changes(const std::vector<row_change>& changes, std::size_t runs, const gate_options& given);

}  // namespace clgauge::cli
