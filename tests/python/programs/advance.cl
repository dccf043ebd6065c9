// SPDX-License-Identifier: BSD-3-Clause
typedef struct { float mass; int hits; double energy; uchar tag; } Particle;
typedef struct { float slope, base; } Line;
typedef float weight;
kernel void advance(global Particle* particles, Line line, float3 shift, weight file, int min,
                    long below, global const float* absent, local float* tile,
                    read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  const int x = get_global_id(0), y = get_global_id(1), at = (y - 1) * 16 + x - 2;
  const int own = get_local_id(1) * get_local_size(0) + get_local_id(0);
  tile[own] = absent ? 0 : line.slope * particles[at].mass + line.base + shift.z * file;
  barrier(CLK_LOCAL_MEM_FENCE);
  particles[at].energy += tile[own];
  particles[at].hits += min + below;
  write_imagef(out, (int2)(x, y), read_imagef(in, sampler, (float2)(x * 0.07f, y * 0.3f)));
}
