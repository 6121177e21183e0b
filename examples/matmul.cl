// c = a * b for square matrices in row order.

// The reference: too simple to be wrong.
kernel void naive(global const float* a, global const float* b, global float* c, int n) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// A work-group computes TILE x TILE elements, from slabs of DEPTH that it holds in local memory. A work-item
// computes ROWS x COLUMNS of them in registers.
#define GROUP_WIDTH (TILE / COLUMNS)
#define GROUP_HEIGHT (TILE / ROWS)

kernel void tiled(global const float* a, global const float* b, global float* c, int n) {
  local float a_slab[DEPTH][TILE + 1], b_slab[DEPTH][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  float sums[ROWS][COLUMNS] = {{0}};
  for (int first = 0; first < n; first += DEPTH) {
    for (int at = y * GROUP_WIDTH + x; at < TILE * DEPTH; at += GROUP_WIDTH * GROUP_HEIGHT) {
      a_slab[at % DEPTH][at / DEPTH] = a[(top + at / DEPTH) * n + first + at % DEPTH];
      b_slab[at / TILE][at % TILE] = b[(first + at / TILE) * n + left + at % TILE];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; ++k) {
      for (int r = 0; r < ROWS; ++r) {
        for (int s = 0; s < COLUMNS; ++s)
          sums[r][s] += a_slab[k][y + r * GROUP_HEIGHT] * b_slab[k][x + s * GROUP_WIDTH];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int r = 0; r < ROWS; ++r) {
    for (int s = 0; s < COLUMNS; ++s) c[(top + y + r * GROUP_HEIGHT) * n + left + x + s * GROUP_WIDTH] = sums[r][s];
  }
}
