// Reads every pixel of an image of four 32-bit channels once. Each work-item adds up ITEMS pixels of one column.
kernel void read_image(read_only image2d_t words, global uint* restrict sums) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  const int x = get_global_id(0), y = get_global_id(1);
  uint4 sum = 0;
#pragma unroll
  for (int k = 0; k < ITEMS; ++k) sum += read_imageui(words, nearest, (int2)(x, y * ITEMS + k));
  sums[y * get_global_size(0) + x] = sum.x + sum.y + sum.z + sum.w;
}
