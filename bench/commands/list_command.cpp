// clgauge list: the rows that a run would measure.
#include "commands/commands.hpp"

namespace clgauge::cli {

exit_code list_command(const options& given) {
  std::string text;
  for (const auto& each : chosen_rows(given)) text += each.name() + "\n";
  return print(text);
}

}  // namespace clgauge::cli
