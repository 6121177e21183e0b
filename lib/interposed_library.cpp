#include "clgauge/base/embedded.hpp"

// The assembler takes the file as it is, which is far quicker than a compiler's reading of it as a literal.
asm(R"(
.pushsection .rodata
clgauge_interposed_first: .incbin ")" CLGAUGE_INTERPOSE_FILE R"("
clgauge_interposed_end:
.popsection
)");

extern "C" [[gnu::visibility("hidden")]] const char clgauge_interposed_first[], clgauge_interposed_end[];

std::string_view clgauge::interposed_library() {
  return {static_cast<const char*>(clgauge_interposed_first), static_cast<const char*>(clgauge_interposed_end)};
}
