// The result file: Google Benchmark's JSON with more keys.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "clgauge/results/model.hpp"

namespace clgauge {

/// Keys keep their order, so that a file reads from the name down.
using json = nlohmann::ordered_json;

inline constexpr int result_format = 1;

std::string to_json_text(const run_result& run, const result_layout& layout = {});
/// Nothing for the report of a gate, a history or a profile. Throws input_error, beginning with `origin`, for anything
/// else but a whole result file, of clgauge or of Google Benchmark.
std::optional<run_result> from_json_text(std::string text, const std::string& origin);

/// Strict JSON, whatever bytes a driver put into its names.
std::string dump(const json& value, int indent = -1);

void to_json(json& out, const variant& chosen);
void from_json(const json& in, variant& chosen);
void to_json(json& out, const check_report& report);
void from_json(const json& in, check_report& report);
void to_json(json& out, const tuning_report::trial& trial);
void from_json(const json& in, tuning_report::trial& trial);
void to_json(json& whole, const measurement& row);
void from_json(const json& in, measurement& row);
void to_json(json& out, const unmeasured_row& row);
void from_json(const json& in, unmeasured_row& row);
void to_json(json& out, const device_info& device);
void from_json(const json& in, device_info& device);

}  // namespace clgauge
