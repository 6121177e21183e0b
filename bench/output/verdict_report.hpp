// The verdicts of ab or compare as text, Markdown, JSON or JUnit XML.
#pragma once

#include <span>

#include "clgauge/results/gate.hpp"
#include "commands/options.hpp"
#include "output/output.hpp"

namespace clgauge::cli {

/// Prints the report, and writes each --out. `no_base` says why the base could not be used, if it could not.
exit_code report_verdicts(std::span<const comparison> devices, const std::string& no_base, const gate_options& given);

/// Writes the verdicts so far to the --out files, so that a gate that is killed leaves them.
void checkpoint_verdicts(const comparison& device, const gate_options& given);

}  // namespace clgauge::cli
