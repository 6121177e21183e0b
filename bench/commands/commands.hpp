// The commands. Each returns the exit code, and throws input_error if it cannot do its job.
#pragma once

#include "commands/options.hpp"
#include "output/output.hpp"

namespace clgauge::cli {

exit_code run_command(const options& given);
exit_code check_command(const options& given);
exit_code ab_command(const options& given);
exit_code compare_command(const options& given);
exit_code history_command(const options& given);
exit_code devices_command(const options& given);
exit_code list_command(const options& given);
exit_code init_command(const options& given);
/// These two end as the application did, if that did not end well.
exit_code profile_command(const options& given);
exit_code capture_command(const options& given);
/// Becomes the Python script that the first argument names.
exit_code script_command(const options& given);

}  // namespace clgauge::cli
