// STREAM's scale: c = s * a
#include "common/elementwise.h"

#define ELEMENT(AT, INDEX) (s * AT(a))

VECTOR_KERNEL void scale(global const float* restrict a, global float* restrict c, float s, uint2 length) {
  const size_t n = ELEMENTS(length);
  FOR_EACH_ELEMENT(c, n, ELEMENT);
}
