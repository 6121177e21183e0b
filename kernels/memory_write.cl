// Writes an array once, with words that no memory controller can compress.
#define T uint
#include "common/elementwise.h"

#define ELEMENT(AT, INDEX) ((INDEX * 1664525u) ^ (INDEX * 40503u))

VECTOR_KERNEL void write_all(global uint* restrict words, uint2 length) {
  const size_t n = ELEMENTS(length);
  FOR_EACH_ELEMENT(words, n, ELEMENT);
}
