// How the streaming kernels walk their arrays. Each work-item takes ITEMS vectors of WIDTH elements of type T.
//   CONTIGUOUS  1: its vectors are adjacent, which suits a CPU's prefetcher.
//               0: they are a work-group apart, so that a GPU's neighbouring work-items share memory transactions.
//   STREAM      1: stores bypass the cache where the compiler can do that, and so need not read each line first.
#pragma once

#ifndef T
#define T float
#endif
#ifndef CONTIGUOUS
#define CONTIGUOUS 0
#endif
#ifndef STREAM
#define STREAM 0
#endif

// A length comes in two words, since an embedded device may have no 64-bit type.
#define ELEMENTS(words) ((size_t)(words).y << 16 << 16 | (words).x)

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#if WIDTH == 1
typedef T vector;
#else
typedef JOIN(T, WIDTH) vector;
#endif

// A kernel that has vectors of its own. Intel's compiler would otherwise vectorise it again, across work-items, and
// LLVM would cut its 512-bit vectors in two.
#if WIDTH > 1 && defined(__AVX512F__)
#define VECTOR_KERNEL kernel __attribute__((vec_type_hint(vector), min_vector_width(512)))
#elif WIDTH > 1
#define VECTOR_KERNEL kernel __attribute__((vec_type_hint(vector)))
#else
#define VECTOR_KERNEL kernel
#endif

#define LANES_1 0
#define LANES_2 0, 1
#define LANES_4 LANES_2, 2, 3
#define LANES_8 LANES_4, 4, 5, 6, 7
#define LANES_16 LANES_8, 8, 9, 10, 11, 12, 13, 14, 15

#define ADD_LANES_1(v) (v)
#define ADD_LANES_2(v) ((v).lo + (v).hi)
#define ADD_LANES_4(v) ADD_LANES_2((v).lo + (v).hi)
#define ADD_LANES_8(v) ADD_LANES_4((v).lo + (v).hi)
#define ADD_LANES_16(v) ADD_LANES_8((v).lo + (v).hi)
#define ADD_LANES(v) JOIN(ADD_LANES_, WIDTH)(v)

#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")

// The index of this work-item's first vector, and the distance to its next.
#if CONTIGUOUS || ITEMS == 1
#define FIRST_VECTOR (get_global_id(0) * ITEMS)
#define VECTOR_STEP 1
#else
#define FIRST_VECTOR (get_group_id(0) * get_local_size(0) * ITEMS + get_local_id(0))
#define VECTOR_STEP get_local_size(0)
#endif
#define ALL_VECTORS_WITHIN(n) ((FIRST_VECTOR + (ITEMS - 1) * VECTOR_STEP + 1) * WIDTH <= (n))

// A kernel writes its arithmetic once, as a macro of AT and INDEX. It is expanded with these for a whole vector...
#define VECTOR_AT(array) (((global const vector*)(array))[v])
#define VECTOR_INDEX ((vector)((T)(v * WIDTH)) + (vector)(JOIN(LANES_, WIDTH)))
// ...and with these for the elements at the end of an array whose length is no multiple of the vectors.
#define SCALAR_AT(array) ((array)[i])
#define SCALAR_INDEX ((T)i)
#define FOR_EACH_LAST_ELEMENT(n)                                                            \
  for (size_t k = 0, v = FIRST_VECTOR; k < ITEMS && v * WIDTH < (n); ++k, v += VECTOR_STEP) \
    for (size_t i = v * WIDTH; i < (v + 1) * WIDTH && i < (n); ++i)

#if STREAM && defined(__has_builtin)
#if __has_builtin(__builtin_nontemporal_store)
#define STORE(value, address) __builtin_nontemporal_store(value, address)
#endif
#endif
#ifndef STORE
#define STORE(value, address) (*(address) = (value))
#endif
