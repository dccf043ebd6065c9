// SPDX-License-Identifier: LGPL-2.1-only
// y += A x by CSR-adaptive (Greathouse and Daga), for GPUs. A work-group takes a tile: whole short
// rows, or a piece of one long row. It streams the tile's products into local memory, and then
// gives each row as many work-items as it can spare.

#define BLOCKDIM 128
#define COMP_U 1
#define UNROLL_F 4
#define VECT_WIDTH 2

#ifdef __has_warning
#if __has_warning("-Wpsabi")  // Wide vectors pass only to functions that are inlined.
#pragma clang diagnostic ignored "-Wpsabi"
#endif
#endif

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 realv;
#define TILE (BLOCKDIM * UNROLL_F * VECT_WIDTH)

// Each of VECT_WIDTH aligned entries is multiplied by its element of x.
static inline realv products(global const real* values, global const int* columns,
                             global const real* x) {
  const int2 at = *(global const int2*)columns;
  return *(global const realv*)values * (realv)(x[at.s0], x[at.s1]);
}

#ifdef CLSWEEP_SUB_GROUPS_OF_16  // Intel's compiler would take 32 lanes there, and run out of registers.
__attribute__((intel_reqd_sub_group_size(16)))
#endif
__attribute__((reqd_work_group_size(BLOCKDIM, 1, 1)))
kernel void spmv(
    global const int* restrict tile_rows,
    global const int* restrict tile_entries,
    global const int* restrict Ap,
    global const int* restrict Aj,
    global const real* restrict Ax,
    global const real* restrict x,
    global real* restrict y,
    global real* restrict carry) {
  local real terms[TILE];
  local real sums[BLOCKDIM];
  const int item = get_local_id(0);
  const int tile = get_global_id(0) / get_local_size(0);
  const int first_row = tile_rows[tile];
  const int finished_rows = tile_rows[tile + 1] - first_row;
  const int first_entry = tile_entries[tile];
  const int entries = tile_entries[tile + 1] - first_entry;

  // Neighbouring work-items load neighbouring vectors, from the first aligned one on.
  Ax += first_entry;
  Aj += first_entry;
  const int head = min(-first_entry & (VECT_WIDTH - 1), entries);
  const int whole = entries - (entries - head) % VECT_WIDTH;
  int at = head + item * VECT_WIDTH;
  if (at < whole) vstore2(products(Ax + at, Aj + at, x), 0, terms + at);
  at += BLOCKDIM * VECT_WIDTH;
  if (at < whole) vstore2(products(Ax + at, Aj + at, x), 0, terms + at);
  at += BLOCKDIM * VECT_WIDTH;
  if (at < whole) vstore2(products(Ax + at, Aj + at, x), 0, terms + at);
  at += BLOCKDIM * VECT_WIDTH;
  if (at < whole) vstore2(products(Ax + at, Aj + at, x), 0, terms + at);
  for (int turn = 0; turn * BLOCKDIM < 2 * VECT_WIDTH; ++turn) {
    at = turn * BLOCKDIM + item;  // These turns take the entries before and after the whole vectors.
    at += at < head ? 0 : whole - head;
    if (at < entries) terms[at] = Ax[at] * x[Aj[at]];
  }

  barrier(CLK_LOCAL_MEM_FENCE);

  // A piece of a long row finishes no row, but has one to sum.
  const int summed_rows = max(finished_rows, 1);
  const int team = 1 << (31 - clz(max(BLOCKDIM / summed_rows, 1)));
  const int member = item % team;
  real sum = 0;
  for (int row = item / team; row < summed_rows; row += BLOCKDIM) {
    const int begin = max(Ap[first_row + row] - first_entry, 0);
    const int end = min(Ap[first_row + row + 1] - first_entry, entries);
    sum = 0;
    for (int term = begin + member; term < end; term += team) sum += terms[term];
    if (row >= BLOCKDIM) {
      y[first_row + row] += sum;  // With more rows than work-items, teams are of one.
    } else {
      sums[item] = sum;
    }
  }

  const bool has_row = item / team < summed_rows;
  for (int half_team = team / 2; half_team > 0; half_team /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_row && member < half_team) sums[item] += sums[item + half_team];
  }
  if (member == 0 && item / team < finished_rows) y[first_row + item / team] += sums[item];
  if (item == 0) carry[tile] = finished_rows == 0 ? sums[0] : 0;
}

// A tile that ends inside a row has left its share of that row in `carry`. The first such tile of
// each row adds them up, in a fixed order and without atomics.
#ifdef CLSWEEP_SUB_GROUPS_OF_16  // Intel's compiler would take 32 lanes there, and run out of registers.
__attribute__((intel_reqd_sub_group_size(16)))
#endif
__attribute__((reqd_work_group_size(BLOCKDIM, 1, 1)))
kernel void add_carries(
    const int tiles,
    const int rows,
    global const int* restrict tile_rows,
    global const real* restrict carry,
    global real* restrict y) {
  int tile = get_global_id(0);
  if (tile >= tiles) return;
  const int row = tile_rows[tile + 1];
  if (row == rows || (tile > 0 && tile_rows[tile] == row)) return;

  real sum = 0;
  for (; tile_rows[tile + 1] == row; ++tile) sum += carry[tile];
  y[row] += sum;
}
