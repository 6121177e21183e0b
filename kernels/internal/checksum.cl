// Adds up a buffer's 16-byte blocks, each scrambled with its index by seven rounds of Philox 4x32. That is one to one,
// so a change to any single block always changes the sum. device/checksum.cpp does the same on the host.
uint4 scramble(uint4 block, uint index) {
  uint2 key = (uint2)(index, 0);
  for (int round = 0; round < 7; ++round) {
    block = (uint4)(mul_hi(0xCD9E8D57u, block.z) ^ block.y ^ key.x, 0xCD9E8D57u * block.z,
                    mul_hi(0xD2511F53u, block.x) ^ block.w ^ key.y, 0xD2511F53u * block.x);
    key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
  }
  return block;
}

kernel void checksum(global const uint4* blocks, uint count, global uint* total) {
  local uint group_sum[4];
  if (get_local_id(0) == 0) vstore4((uint4)(0), 0, group_sum);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 sum = 0;
  for (uint index = get_global_id(0); index < count; index += get_global_size(0)) sum += scramble(blocks[index], index);
  atomic_add(group_sum, sum.x);
  atomic_add(group_sum + 1, sum.y);
  atomic_add(group_sum + 2, sum.z);
  atomic_add(group_sum + 3, sum.w);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) > 0) return;
  for (int lane = 0; lane < 4; ++lane) atomic_add(total + lane, group_sum[lane]);
}
