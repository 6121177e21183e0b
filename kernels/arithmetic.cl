// Multiply-adds of type T that wait for nothing but each other. Each work-item runs CHAINS independent chains of
// WIDTH lanes. With a = -1 and c = b + 1 a pair of them adds 1, so the output counts the pairs that really ran; the
// compiler does not know those values, and has nothing to fold.
#if defined(USE_FP16)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#elif defined(USE_FP64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define ITEMS CHAINS
#include "common/vectors.h"

#ifndef MULTIPLY_ADD
#define MULTIPLY_ADD(x, a, b) ((x) * (a) + (b))
#endif

kernel void chains(global const vector* restrict start, global vector* restrict end, global const T* restrict constants, int steps) {
  const vector a = constants[0], b = constants[1], c = constants[2];
  vector x[CHAINS];
  UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = start[FIRST_VECTOR + k * VECTOR_STEP];
  for (int step = 0; step < steps; step += UNROLL) {
    UNROLLED for (int repeat = 0; repeat < UNROLL; ++repeat) {
      UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = MULTIPLY_ADD(x[k], a, b);
      UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = MULTIPLY_ADD(x[k], a, c);
    }
  }
  UNROLLED for (int k = 0; k < CHAINS; ++k) end[FIRST_VECTOR + k * VECTOR_STEP] = x[k];
}
