// STREAM's copy: c = a
#include "common/elementwise.h"

#define ELEMENT(AT, INDEX) (AT(a))

VECTOR_KERNEL void copy(global const float* restrict a, global float* restrict c, uint2 length) {
  const size_t n = ELEMENTS(length);
  FOR_EACH_ELEMENT(c, n, ELEMENT);
}
