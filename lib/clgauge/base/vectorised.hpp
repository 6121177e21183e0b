// Compiles a loop once for each generation of x86 vector unit, and runs the one that the processor has.
#pragma once

namespace clgauge {

// Clang cannot do this for a template.
#if defined(__x86_64__) && !defined(__clang__)
#define CLGAUGE_CLONES [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define CLGAUGE_CLONES
#endif

/// Calls `loop`, which must not throw. It should capture by value, so that the compiler can rule out aliasing.
template <typename Loop>
CLGAUGE_CLONES auto vectorised(Loop loop) noexcept {
  return loop();
}

}  // namespace clgauge
