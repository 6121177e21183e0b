// FOR_EACH_ELEMENT(out, n, ELEMENT) is the body of a kernel that sets out[i] to ELEMENT for every i below n.
#pragma once

#include "vectors.h"

#if WIDTH == 1 && ITEMS == 1 && !STREAM

// The kernel as anyone would first write it.
#define FOR_EACH_ELEMENT(out, n, ELEMENT) \
  const size_t i = get_global_id(0);      \
  if (i >= (n)) return;                   \
  (out)[i] = ELEMENT(SCALAR_AT, SCALAR_INDEX)

#else

// All loads come before the first store, so that they are in flight together.
#define FOR_EACH_ELEMENT(out, n, ELEMENT)                                          \
  if (ALL_VECTORS_WITHIN(n)) {                                                     \
    vector results[ITEMS];                                                         \
    UNROLLED for (int k = 0; k < ITEMS; ++k) {                                     \
      const size_t v = FIRST_VECTOR + k * VECTOR_STEP;                             \
      results[k] = ELEMENT(VECTOR_AT, VECTOR_INDEX);                               \
    }                                                                              \
    UNROLLED for (int k = 0; k < ITEMS; ++k)                                       \
        STORE(results[k], (global vector*)(out) + FIRST_VECTOR + k * VECTOR_STEP); \
  } else                                                                           \
    FOR_EACH_LAST_ELEMENT(n)(out)[i] = ELEMENT(SCALAR_AT, SCALAR_INDEX)

#endif
