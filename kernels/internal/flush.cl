// Reads and writes a buffer that is much larger than the caches. A fill would not do: it may bypass them, or run on
// one core. Reading alone would leave the measured kernel free to park its writes in clean lines.
kernel void flush(global uint4* lines) { lines[get_global_id(0)] += (uint4)(1); }
