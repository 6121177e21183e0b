// One work-item follows a chain of indices through memory. Each load needs the one before, so none can overlap.
kernel void chase(global const uint* restrict next, global uint* restrict end, uint steps) {
  uint place = 0;
  for (uint step = 0; step < steps; ++step) place = next[place];
  *end = place;
}
