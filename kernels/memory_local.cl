// Each work-group copies its tile to local memory, and reads all of it there `steps` times. In each step a work-item
// moves on by `stride` places, which the compiler does not know, so it cannot keep anything in registers.
#define T uint
#include "common/vectors.h"

VECTOR_KERNEL void read_local(global const vector* restrict words, global uint* restrict sums, uint steps,
                              uint stride) {
  local vector tile[ITEMS * GROUP];
  const uint item = get_local_id(0);
  for (uint k = 0; k < ITEMS; ++k) tile[k * GROUP + item] = words[FIRST_VECTOR + k * VECTOR_STEP];
  barrier(CLK_LOCAL_MEM_FENCE);

  vector chains[4] = {0};
  for (uint step = 0, place = item; step < steps; ++step, place = (place + stride) % GROUP) {
    UNROLLED for (uint k = 0; k < ITEMS; ++k) chains[k % 4] += tile[k * GROUP + place];
  }
  sums[get_global_id(0)] = ADD_LANES((chains[0] + chains[1]) + (chains[2] + chains[3]));
}
