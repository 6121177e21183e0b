// clgauge tabulate and report, which are Python.
#include <fmt/format.h>
#include <cstring>

#include "clgauge/base/embedded.hpp"
#include "clgauge/base/error.hpp"
#include "clgauge/platform/files.hpp"
#include "clgauge/platform/process.hpp"
#include "commands/commands.hpp"

namespace clgauge::cli {

exit_code script_command(const options& given) {
  // The scripts travel inside the program, as an archive that Python runs as it is.
  auto words = given.arguments;
  words[0] = file_in_memory(embedded_files().at("scripts.zip"));
  words.insert(words.begin(), "python3");
  execute(words);
  throw input_error(fmt::format("cannot run python3, which {} needs: {}", given.arguments.at(1), std::strerror(errno)));
}

}  // namespace clgauge::cli
