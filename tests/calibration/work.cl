// Work that takes as long as STEPS says, and counts them.
kernel void work(global const float* x, global float* y, float one) {
  float value = x[get_global_id(0)];
  for (int step = 0; step < STEPS; ++step) value = value * one + one;
  y[get_global_id(0)] = value;
}
