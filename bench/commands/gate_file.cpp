#include "commands/gate_file.hpp"

#include "clgauge/base/error.hpp"
#include "clgauge/spec/toml_reader.hpp"

namespace clgauge::cli {

void read_gate_file(const std::filesystem::path& path, gate_rules& rules) {
  const auto top = toml_value::parse({path, false});
  top.allow_only({"rename", "removed", "threshold"});
  for (const auto& list : top.entries()) {
    if (list.is_empty_list()) continue;
    for (const auto& item : list.items()) {
      const auto text = item.text_or_number();
      try {
        if (list.key() == "threshold") rules.limits.add(text);
        if (list.key() == "removed") rules.add_removal(text);
        if (list.key() == "rename") rules.renames.emplace_back(row_rename::parse(text)).lasting = true;
      } catch (const input_error& error) {
        item.fail(error.what());
      }
    }
  }
}

}  // namespace clgauge::cli
