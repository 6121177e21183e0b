// Counts bytes. Each work-group counts in local memory, and then adds its counts to the global ones.
kernel void histogram(global const uchar* bytes, global uint* counts, local uint* own, uint n) {
  for (uint bin = get_local_id(0); bin < 256; bin += get_local_size(0)) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&own[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = get_local_id(0); bin < 256; bin += get_local_size(0)) atomic_add(&counts[bin], own[bin]);
}
