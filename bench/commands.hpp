// The commands. Each returns the exit code, and throws input_error if it cannot do its job.
#pragma once

#include <string_view>

#include "options.hpp"

namespace clgauge::cli {

int run_command(const options& given);
int check_command(const options& given);
int ab_command(const options& given);
int compare_command(const options& given);
int history_command(const options& given);
int devices_command(const options& given);
int list_command(const options& given);
int init_command(const options& given);
/// Becomes the Python script that the first argument names.
int script_command(const options& given);

/// Writes to standard output. False if that failed.
bool print(std::string_view text);

}  // namespace clgauge::cli
