// SPDX-License-Identifier: BSD-3-Clause
// Clang reads this before each program, for the built-in functions that libclc lacks.

// libclc's get_global_id for NVIDIA leaves out the launch's offset.
static inline size_t launch_offset(uint axis) {
  uint x, y, z;
  __asm__("mov.u32 %0, %%envreg3; mov.u32 %1, %%envreg4; mov.u32 %2, %%envreg5;" : "=r"(x), "=r"(y), "=r"(z));
  return axis == 0 ? x : axis == 1 ? y : z;
}
#define get_global_offset(axis) launch_offset(axis)
#define get_global_id(axis) (launch_offset(axis) + get_group_id(axis) * get_local_size(axis) + get_local_id(axis))

// The other vendors' operations, on a wavefront or sub-group of WAVE lanes that is made of warps.
// Its warps need not be at the same instruction. So a read from another warp traps, and the other
// warps' bits of a ballot are wrong on purpose.
#ifdef WAVE
#define wave_lane() ((uint)get_local_id(0) % WAVE)

static inline uint wave_read(uint word, uint lane) {
  if (lane / 32 != wave_lane() / 32) __builtin_trap();
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(lane));
  return word;
}

static inline uint4 wave_ballot(bool vote) {
  uint own = vote;
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }" : "+r"(own));
  const uint4 warps = (uint4)(0, 1, 2, 3);
  return warps == wave_lane() / 32 ? own : warps < WAVE / 32 ? ~own : (uint4)0;
}

// AMD's, as its ISA manuals and LLVM's IntrinsicsAMDGPU.td define them. 33 is LLVM's "not equal".
#define __builtin_amdgcn_mbcnt_lo(mask, base) ((base) + popcount((mask) & (uint)((1ul << wave_lane()) - 1)))
#define __builtin_amdgcn_mbcnt_hi(mask, base) ((base) + popcount((mask) & (uint)(((1ul << wave_lane()) - 1) >> 32)))
#define __builtin_amdgcn_ds_bpermute(address, word) wave_read(word, (uint)(address) / 4 % WAVE)
#define __builtin_amdgcn_uicmp(a, b, relation) as_ulong(wave_ballot((relation) == 33 && (a) != (b)).lo)
#define __builtin_amdgcn_ballot_w64(vote) as_ulong(wave_ballot(vote).lo)
#if WAVE == 64  // Clang has had that ballot for both widths since version 19.
#undef __clang_major__
#define __clang_major__ CLANG_MAJOR
#endif

// Those of cl_khr_subgroup_shuffle and cl_khr_subgroup_ballot.
#define get_sub_group_local_id() wave_lane()
#define sub_group_shuffle(word, lane) wave_read(word, lane)
#define sub_group_ballot(vote) wave_ballot(vote)
#endif
