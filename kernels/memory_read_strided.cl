// Neighbouring work-items are 64 bytes apart, and each reads its 16 words one at a time.
kernel void read_strided(global const uint* restrict words, global uint* restrict sums) {
  uint sum = 0;
#pragma unroll UNROLL
  for (int k = 0; k < 16; ++k) sum += words[get_global_id(0) * 16 + k];
  sums[get_global_id(0)] = sum;
}
