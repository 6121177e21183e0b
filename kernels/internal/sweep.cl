// Reads a buffer over and over, to find the size from which no cache holds it.
#define STEP 2654435761u

// Word i becomes i * STEP, so that the host knows the sum of any number of them.
kernel void prepare(global uint4* words) {
  const uint i = get_global_id(0);
  words[i] = ((uint4)(4 * i) + (uint4)(0, 1, 2, 3)) * STEP;
}

// A work-item has one load in flight, as `zero` makes the next depend on it. The rate then follows the latency, which
// tells a cache from the memory far better than their greatest rates do. Each pass gives a group other lines.
kernel void sweep(global const uint4* restrict words, global uint* restrict sums, uint vectors, uint passes,
                  uint zero) {
  const uint items = get_global_size(0);
  uint sum = 0;
  for (uint pass = 0; pass < passes; ++pass) {
    const uint first = (get_global_id(0) + pass * 7 * get_local_size(0)) % items;
    for (uint at = first; at < vectors; at += items + (sum & zero)) {
      const uint4 got = words[at];
      sum += got.x + got.y + got.z + got.w;
    }
  }
  sums[get_global_id(0)] = sum;
}
