// One step of heat diffusion on a grid. The border keeps its values.
#include "stencil.h"

kernel void diffuse(global const float* in, global float* out, constant float* weights, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  const bool inside = x > 0 && y > 0 && x < width - 1 && y < height - 1;
  out[AT(x, y)] = inside ? weights[0] * in[AT(x, y)] +
                               weights[1] * (in[AT(x - 1, y)] + in[AT(x + 1, y)] + in[AT(x, y - 1)] + in[AT(x, y + 1)])
                         : in[AT(x, y)];
}
