#include "output/publish.hpp"

#include <fmt/format.h>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/platform/files.hpp"

namespace clgauge::cli {
namespace {

report_format format_of(const std::filesystem::path& path) {
  const auto extension = lower_case(path.extension().string());
  if (extension == ".txt") return report_format::text;
  if (extension == ".md") return report_format::markdown;
  if (extension == ".json") return report_format::json;
  if (extension == ".xml") return report_format::junit;
  throw input_error(
      fmt::format("--out {}: the name says the format, and must end in .txt, .md, .json or .xml", path.string()));
}

}  // namespace

void require_report_files(const gate_options& given, const std::vector<std::filesystem::path>& inputs) {
  for (const auto& path : given.out) {
    format_of(path);
    require_not_an_input("--out", path, inputs);
    require_writable(path);
  }
}

exit_code publish(const gate_options& given, const std::function<std::string(report_format)>& render) {
  const auto shown = print(render(given.format));
  for (const auto& path : given.out) replace_file(path, render(format_of(path)));
  return shown;
}

void publish_draft(const gate_options& given, const std::function<std::string(report_format)>& render) {
  for (const auto& path : given.out) {
    if (!is_stream(path)) replace_file(path, render(format_of(path)));
  }
}

}  // namespace clgauge::cli
