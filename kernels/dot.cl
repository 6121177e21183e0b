// The dot product of a and b, as one partial sum for each work-group.
#include "common/reduction.h"

#define TERM(AT) (AT(a) * AT(b))

VECTOR_KERNEL void dot_product(global const float* restrict a, global const float* restrict b,
                               global float* restrict sums, local float* tree, uint2 length) {
  const size_t n = ELEMENTS(length);
  SUM_BY_GROUP(sums, tree, n, TERM);
}
