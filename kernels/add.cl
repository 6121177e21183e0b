// c = a + b
#include "common/elementwise.h"

#define ELEMENT(AT, INDEX) (AT(a) + AT(b))

VECTOR_KERNEL void add(global const float* restrict a, global const float* restrict b, global float* restrict c,
                       uint2 length) {
  const size_t n = ELEMENTS(length);
  FOR_EACH_ELEMENT(c, n, ELEMENT);
}
