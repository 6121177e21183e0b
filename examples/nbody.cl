typedef struct {
  float3 position;
  float mass;
} body;

typedef struct {
  uint count;
  float softening;
} settings;

// The acceleration of each body by all others.
kernel void attract(global const body* bodies, global float3* accelerations, settings given) {
  const float3 own = bodies[get_global_id(0)].position;
  float3 sum = 0;
#pragma unroll UNROLL
  for (uint other = 0; other < given.count; ++other) {
    const float3 way = bodies[other].position - own;
    const float nearness = rsqrt(dot(way, way) + given.softening);
    sum += way * (bodies[other].mass * nearness * nearness * nearness);
  }
  accelerations[get_global_id(0)] = sum;
}
