// The changes that history found as text, Markdown or JSON.
#pragma once

#include "clgauge/results/history.hpp"
#include "commands/options.hpp"
#include "output/output.hpp"

namespace clgauge::cli {

/// Prints the report, and writes each --out. Throws input_error if either is to be JUnit XML.
exit_code report_changes(const history& found, const gate_options& given);

}  // namespace clgauge::cli
