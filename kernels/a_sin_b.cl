// c = a * sin(b) + 1
#include "common/elementwise.h"

#define ELEMENT(AT, INDEX) (AT(a) * sin(AT(b)) + 1)

VECTOR_KERNEL void a_sin_b(global const float* restrict a, global const float* restrict b, global float* restrict c,
                           uint2 length) {
  const size_t n = ELEMENTS(length);
  FOR_EACH_ELEMENT(c, n, ELEMENT);
}
