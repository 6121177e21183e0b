// The instruction that multiplies four pairs of bytes and adds the products to a word. With weights of 1 it adds up
// the bytes of x, which keeps x modulo 255, so the remainder counts the steps that really ran.
#define T uint
#define ITEMS CHAINS
#include "common/vectors.h"

uint dot_add(uint x, uint weights, uint addend) {
#ifdef CLGAUGE_NVIDIA
  uint sum;
  asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(x), "r"(weights), "r"(addend));
  return sum;
#else
  return dot_4x8packed_uu_uint(x, weights) + addend;
#endif
}

kernel void dot_chains(global const uint* restrict start, global uint* restrict end, uint weights, uint one,
                       int steps) {
  uint x[CHAINS];
  UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = start[FIRST_VECTOR + k * VECTOR_STEP];
  NOT_UNROLLED for (int step = 0; step < steps; step += UNROLL) {
    UNROLLED for (int repeat = 0; repeat < UNROLL; ++repeat) {
      UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = dot_add(x[k], weights, one);
    }
  }
  UNROLLED for (int k = 0; k < CHAINS; ++k) end[FIRST_VECTOR + k * VECTOR_STEP] = x[k] % 255;
}
