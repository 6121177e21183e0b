// A libFuzzer target for the parsers that the project wrote itself. Anything but an input_error is a finding.
// docs/architecture.md has the command that builds it.
#include <cstdint>

#include "clgauge/base/error.hpp"
#include "clgauge/base/text.hpp"
#include "clgauge/device/build_log.hpp"
#include "clgauge/spec/array_file.hpp"
#include "clgauge/spec/declarations.hpp"
#include "clgauge/spec/source.hpp"
#include "clgauge/tune/space.hpp"
#include "clgauge/verify/validate.hpp"
#include "support.hpp"

namespace clgauge {
namespace {

void evaluate_briefly(const std::string& text) {
  const expression source(text);
  const std::vector<float> x{1, -2, 0.5F};
  const number_table numbers{{"n", 3}};
  formula bound(source, {numbers, {{"x", {scalar_type::f32, std::as_bytes(std::span(x))}}}, 1},
                precision::of(scalar_type::f32));
  bound.evaluate(0, 4);
}

void parse(char kind, const std::string& text) {
  static const temporary_directory directory;
  if (kind == 'e') evaluate_briefly(text);
  if (kind == 's') parse_size(text);
  if (kind == 'n') parse_npy_header(text);
  if (kind == 'd') declarations_of(text, "a");
  if (kind == 'c') relocate(text, joined_sources({{directory.write("other.cl", text)}}));
  if (kind != 'k') return;
  directory.write("k.cl", "");
  for (const auto& file : load_kernel_file(directory.write("k.toml", text))) {
    validate(file, 64);
    error_of<unsupported>([&] { return variant_space(file, {}, 64).size(); });
  }
}

}  // namespace
}  // namespace clgauge

/// The first byte chooses the parser.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0)
    clgauge::error_of<clgauge::input_error>(
        [&] { clgauge::parse(static_cast<char>(data[0]), {data + 1, data + size}); });
  return 0;
}
