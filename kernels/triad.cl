// STREAM's triad: c = a + s * b
#include "common/elementwise.h"

#define ELEMENT(AT, INDEX) (AT(a) + s * AT(b))

VECTOR_KERNEL void triad(global const float* restrict a, global const float* restrict b, global float* restrict c,
                         float s, uint2 length) {
  const size_t n = ELEMENTS(length);
  FOR_EACH_ELEMENT(c, n, ELEMENT);
}
