// Each group adds up ITEMS elements for each of its work-items.
kernel void add_groups(global const float* values, global float* sums, local float* tree, uint count) {
  const uint own = get_local_id(0), size = get_local_size(0);
  float sum = 0;
  for (uint k = 0, at = get_group_id(0) * size * ITEMS + own; k < ITEMS && at < count; ++k, at += size)
    sum += values[at];
  tree[own] = sum;
  for (uint reach = size / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < reach) tree[own] += tree[own + reach];
  }
  if (own == 0) sums[get_group_id(0)] = tree[0];
}

kernel void keep_first(global const float* sums, global float* total) { *total = *sums; }
