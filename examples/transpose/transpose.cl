// SPDX-License-Identifier: BSD-3-Clause
// B = alpha A^T, through a tile in local memory. TILE must divide both sides of A.

#ifndef PAD
#define PAD 0  // 1 spreads a column of the tile over the banks of a GPU's local memory.
#endif

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void transpose(
    int width, int height, float alpha, global const float* A, global float* B) {
  local float tile[TILE][TILE + PAD];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = A[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  B[(left + y) * height + top + x] = alpha * tile[x][y];
}
