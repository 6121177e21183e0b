// Multiply-adds of type T that wait for nothing but each other. Each work-item runs CHAINS independent chains of
// WIDTH lanes. Each step raises x by a known amount, so the output counts the steps that really ran; the compiler
// does not know a, b and c, and has nothing to fold. They are arguments, which a GPU reads without using a register.
#if defined(USE_FP16)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#elif defined(USE_FP64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define ITEMS CHAINS
#include "common/vectors.h"

#if defined(NARROW) && WIDTH == 1
#define MULTIPLY_ADD(x, a, b) ((uint)(x) * (a) + (b))  // as an int, the product could overflow
#elif !defined(MULTIPLY_ADD)
#define MULTIPLY_ADD(x, a, b) ((x) * (a) + (b))
#endif

VECTOR_KERNEL void chains(global const vector* restrict start, global vector* restrict end, ARGUMENT a, ARGUMENT b,
                          ARGUMENT c, int steps) {
#ifdef USE_FP16
  // With a = 1 and b = 0: x + 1, twice. NVIDIA's full rate needs two registers, and no operand that is broadcast.
  const vector factor = (vector)(JOIN(LANES_, WIDTH)) * (T)b + (T)a, first = factor, second = factor;
#else
  // With a = -1 and c = b + 1: b - x, and then x + 1.
  const vector factor = (T)a, first = (T)b, second = (T)c;
#endif
  vector x[CHAINS];
  UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = start[FIRST_VECTOR + k * VECTOR_STEP];
  NOT_UNROLLED for (int step = 0; step < steps; step += UNROLL) {
    UNROLLED for (int repeat = 0; repeat < UNROLL; ++repeat) {
      UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = MULTIPLY_ADD(x[k], factor, first);
      UNROLLED for (int k = 0; k < CHAINS; ++k) x[k] = MULTIPLY_ADD(x[k], factor, second);
    }
  }
  UNROLLED for (int k = 0; k < CHAINS; ++k) end[FIRST_VECTOR + k * VECTOR_STEP] = x[k];
}
