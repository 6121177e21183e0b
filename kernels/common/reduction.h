// SUM_BY_GROUP(sums, tree, n, TERM) is the body of a kernel in which each work-group adds up its share of TERM over
// i below n, and writes it to sums[group]. `tree` has a place for each work-item, whose number is a power of two.
#pragma once

#include "vectors.h"

// Independent sums, so that an addition need not wait for the one before. ITEMS is a multiple of this.
#define CHAINS 4

// Which of a work-item's vectors a chain takes in the step from k. A CPU needs several streams to prefetch enough, so
// for a kernel with ONE_ARRAY each chain reads a part of its own. With two arrays that is too many.
#if CONTIGUOUS && defined(ONE_ARRAY)
#define PLACE(k, chain) ((k) / CHAINS + (chain) * (ITEMS / CHAINS))
#else
#define PLACE(k, chain) ((k) + (chain))
#endif

void write_group_sum(T own, global T* sums, local T* tree) {
  const uint item = get_local_id(0);
  tree[item] = own;
  for (uint span = get_local_size(0) / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < span) tree[item] += tree[item + span];
  }
  if (item == 0) sums[get_group_id(0)] = tree[0];
}

#define SUM_BY_GROUP(sums, tree, n, TERM)                               \
  T own = 0;                                                            \
  if (ALL_VECTORS_WITHIN(n)) {                                          \
    vector chains[CHAINS] = {0};                                        \
    for (int k = 0; k < ITEMS; k += CHAINS) {                           \
      UNROLLED for (int chain = 0; chain < CHAINS; ++chain) {           \
        const size_t v = FIRST_VECTOR + PLACE(k, chain) * VECTOR_STEP;  \
        chains[chain] += TERM(VECTOR_AT);                               \
      }                                                                 \
    }                                                                   \
    own = ADD_LANES((chains[0] + chains[1]) + (chains[2] + chains[3])); \
  } else {                                                              \
    FOR_EACH_LAST_ELEMENT(n) own += TERM(SCALAR_AT);                    \
  }                                                                     \
  write_group_sum(own, sums, tree)
