// Reads an array once, and adds it up to show that every word arrived.
#define T uint
#define ONE_ARRAY
#include "common/reduction.h"

#define TERM(AT) AT(words)

VECTOR_KERNEL void read_all(global const uint* restrict words, global uint* restrict sums, local uint* tree,
                            uint2 length) {
  const size_t n = ELEMENTS(length);
  SUM_BY_GROUP(sums, tree, n, TERM);
}
