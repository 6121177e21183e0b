// What a command gives back: its standard output and its exit code.
#pragma once

#include <string_view>

namespace clgauge::cli {

/// Of several, the greatest counts.
enum class exit_code {
  fine = 0,
  bad_result = 1,  ///< a row was wrong, slower or missing, or it failed, crashed or hung
  unable = 2,      ///< the command could not do its job
  interrupted = 130
};

/// What a command gives back that has run an application, whose end waitpid told as `status`. A signal ends this
/// process too.
exit_code ending_like(int status, bool saved);

/// Writes to standard output. `unable` if that failed.
exit_code print(std::string_view text);

}  // namespace clgauge::cli
