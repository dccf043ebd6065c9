// SPDX-License-Identifier: LGPL-2.1-only
// y += A x for any CPU, with few index bytes, no padding and no permutation of a vector.
// A work-item takes blocks of rows. Each entry of a block is in a band, a stretch or a piece.

#define BLOCKDIM 1
#define COMP_U 1
#define UNROLL_F 1
#define VECT_WIDTH 8
#define BLOCK_ROWS 32768
#define STRETCH_MIN 4
#define STREAMING 1

#ifdef __has_warning
#if __has_warning("-Wpsabi")  // Wide vectors pass only to functions that are inlined.
#pragma clang diagnostic ignored "-Wpsabi"
#endif
#endif

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double8 realv;
typedef long8 maskv;

// PREFETCH asks for the cache line some bytes ahead, which need not exist. PREFETCH_FAR spares the first level.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__) || defined(cl_intel_vec_len_hint))
#define PREFETCH(address, ahead) __builtin_prefetch((const void*)((size_t)(address) + (ahead)))
#define PREFETCH_FAR(address, ahead) __builtin_prefetch((const void*)((size_t)(address) + (ahead)), 0, 2)
#else
#define PREFETCH(address, ahead)
#define PREFETCH_FAR(address, ahead)
#endif

static inline double8 load(global const real* address) {
  typedef struct __attribute__((packed)) { double8 lanes; } Unaligned;
  return ((global const Unaligned*)address)->lanes;
}

static inline double4 load_quad(global const real* address) {
  typedef struct __attribute__((packed)) { double4 lanes; } Unaligned;
  return ((global const Unaligned*)address)->lanes;
}

static inline long8 load_mask(constant long* address) {
  typedef struct __attribute__((packed)) { long8 lanes; } Unaligned;
  return ((constant Unaligned*)address)->lanes;
}

static inline void store(realv lanes, global real* address) {
  typedef struct __attribute__((packed)) { realv lanes; } Unaligned;
  ((global Unaligned*)address)->lanes = lanes;
}

// A value is stored in `size` bytes: as a real, as a float where that is exact, or in none if all values are
// equal. Every function is inlined with a constant `size`, so no loop asks.
#define FOR_ONE_SIZE static inline __attribute__((always_inline))
typedef global const uchar* Values;

static inline float8 load_floats(global const float* address) {
  typedef struct __attribute__((packed)) { float8 lanes; } Unaligned;
  return ((global const Unaligned*)address)->lanes;
}

static inline float4 load_float_quad(global const float* address) {
  typedef struct __attribute__((packed)) { float4 lanes; } Unaligned;
  return ((global const Unaligned*)address)->lanes;
}

// Clang cannot unroll a loop that calls OpenCL's conversions.
#ifdef __clang__
#define WIDEN(floats, type) __builtin_convertvector(floats, type)
#else
#define WIDEN(floats, type) convert_##type(floats)
#endif

FOR_ONE_SIZE real value_at(Values values, int size) {
  if (size == 4) return *(global const float*)values;
  return *(global const real*)values;
}

FOR_ONE_SIZE double8 vector_at(Values values, int size) {
  if (size == 0) return value_at(values, size);
  if (size == 4) return WIDEN(load_floats((global const float*)values), double8);
  return load((global const real*)values);
}

FOR_ONE_SIZE double4 quad_at(Values values, int size) {
  if (size == 0) return value_at(values, size);
  if (size == 4) return WIDEN(load_float_quad((global const float*)values), double4);
  return load_quad((global const real*)values);
}

// The matrix is asked into the second level only, which leaves the first's few requests to x and y.
FOR_ONE_SIZE void prefetch_values(Values values, int size, int ahead) {
  if (VECT_WIDTH * size > 0) PREFETCH_FAR(values, ahead);
}

// These fields say where a block starts in each array. The next block's start is its end.
typedef struct {
  uint row, value, band, offset, stretch, group, index;
} Block;

// A band is rows that all have the same diagonals. It has values of its OWN, or one CONSTANT for each diagonal,
// or reads each diagonal from a start in the upper triangle, where those below are MIRRORED.
typedef struct {
  int first_row, end_row, diagonals;
} Band;
enum { OWN, CONSTANT, MIRRORED };

// A stretch is a part of one diagonal, within a slice of VECT_WIDTH rows. `column` is that of the slice's first
// row. `place` holds the part's length and first lane in 8 bits each, and then the slice's row.
typedef struct {
  int column;
  uint place;
} Stretch;

// A group is pieces of rows with `length` steps of `width` neighbouring columns, counted from `column`.
typedef struct {
  int column, width, length, pieces;
} Group;

FOR_ONE_SIZE void add_band(Band band, int form, global const int* offsets, global const int* starts, Values values,
                           int size, global const real* x, global real* y, bool overwrite) {
  for (long row = band.first_row; row < band.end_row; row += VECT_WIDTH) {
    PREFETCH(y + row, 1024);
    PREFETCH(x + row + offsets[band.diagonals - 1], 1024);
    realv sums = 0;
    if (!overwrite) sums = load(y + row);
    #pragma unroll UNROLL_F
    for (int diagonal = 0; diagonal < band.diagonals; ++diagonal) {
      realv factors;
      if (form == CONSTANT) {
        factors = value_at(values + diagonal * size, size);
      } else if (form == MIRRORED) {
        prefetch_values(values + (row + starts[diagonal]) * size, size, 512);
        factors = vector_at(values + (row + starts[diagonal]) * size, size);
      } else {
        prefetch_values(values, size, 2048);
        factors = vector_at(values, size);
        values += VECT_WIDTH * size;
      }
      sums += factors * load(x + row + offsets[diagonal]);
    }
    store(sums, y + row);
  }
}

// Row n has n lanes set, from its middle on. A load from before the middle shifts them.
constant long lane_masks[][2 * VECT_WIDTH] = {
  {0, 0, 0, 0, 0, 0, 0, 0},
  {0, 0, 0, 0, 0, 0, 0, 0, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -1},
  {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -1, -1},
};

// The lanes outside the stretch load their neighbours' values, and are masked out.
FOR_ONE_SIZE Values add_stretch(Stretch stretch, Values values, int size, global const real* x, global real* y) {
  const size_t length = stretch.place >> 24;
  const size_t first = stretch.place >> 16 & 0xff;
  x += stretch.column;
  y += stretch.place & 0xffff;
  prefetch_values(values, size, 2048);
  PREFETCH(x, 1024);
  PREFETCH(y, 1024);
  const maskv mask = load_mask(lane_masks[length] + VECT_WIDTH - first);
  const realv products = vector_at(values - first * size, size) * load(x);
  *(global realv*)y += as_double8(as_long8(products) & mask);
  return values + length * size;
}

// This function adds VECT_WIDTH pieces side by side. Their rows come first in `indices`, and then each step's columns.
// x is volatile to keep compilers from using a gather instruction, which is slower than its loads.
FOR_ONE_SIZE void add_pieces(int length, global const ushort* indices, Values values, int size,
                             global const volatile real* x, global real* y) {
  global const ushort* columns = indices;
  realv sums = 0;
  #pragma unroll 1
  for (int step = 0; step < length; ++step, values += VECT_WIDTH * size) {
    columns += VECT_WIDTH;
    prefetch_values(values, size, 2048);
    PREFETCH_FAR(columns, 1024);
    sums += vector_at(values, size) *
         (realv)(x[columns[0]], x[columns[1]], x[columns[2]], x[columns[3]],
        x[columns[4]], x[columns[5]], x[columns[6]], x[columns[7]]);
  }
  // The lanes are added one after another, since several pieces may belong to one row.
  y[indices[0]] += sums.s0;
  y[indices[1]] += sums.s1;
  y[indices[2]] += sums.s2;
  y[indices[3]] += sums.s3;
  y[indices[4]] += sums.s4;
  y[indices[5]] += sums.s5;
  y[indices[6]] += sums.s6;
  y[indices[7]] += sums.s7;
}

FOR_ONE_SIZE real sum_of_singles(int length, global const ushort* columns, Values values, int size,
                                 global const real* x) {
  real sum = 0;
  #pragma unroll 1
  for (int step = 0; step < length; ++step) sum += value_at(values + step * size, size) * x[columns[step]];
  return sum;
}

FOR_ONE_SIZE real sum_of_quads(int length, global const ushort* columns, Values values, int size,
                               global const real* x) {
  double4 sums = 0;
  PREFETCH_FAR(columns, 1024);
  #pragma unroll UNROLL_F
  for (int step = 0; step < length; ++step, values += 4 * size) {
    if (size > 0) PREFETCH_FAR(values, 2048);
    sums += quad_at(values, size) * load_quad(x + columns[step]);
  }
  const double2 halves = sums.lo + sums.hi;
  return halves.lo + halves.hi;
}

typedef struct {
  int band_form;
  global const Band* bands;
  global const int *offsets, *diagonal_starts;
  global const Stretch* stretches;
  global const Group* groups;
  global const ushort* indices;
  Values values, diagonal_values;
} Matrix;

FOR_ONE_SIZE void add_block(Block block, Block next, Matrix matrix, int size, global const real* x, global real* y,
                            bool overwrite) {
  Values values = matrix.values + (size_t)block.value * size;
  size_t first = block.offset;
  for (uint number = block.band; number < next.band; ++number) {
    const Band band = matrix.bands[number];
    global const int* offsets = matrix.offsets + first;
    if (size == 0 || matrix.band_form == OWN) {
      add_band(band, OWN, offsets, 0, values, size, x, y, overwrite);
      values += (size_t)(band.end_row - band.first_row) * band.diagonals * size;
    } else if (matrix.band_form == CONSTANT) {
      add_band(band, CONSTANT, offsets, 0, matrix.diagonal_values + first * size, size, x, y, overwrite);
    } else {
      add_band(band, MIRRORED, offsets, matrix.diagonal_starts + first, matrix.diagonal_values, size, x, y, overwrite);
    }
    first += band.diagonals;
  }

  y += block.row;
  #pragma unroll UNROLL_F
  for (size_t stretch = block.stretch; stretch < next.stretch; ++stretch) {
    PREFETCH_FAR(matrix.stretches + stretch, 1024);
    values = add_stretch(matrix.stretches[stretch], values, size, x, y);
  }

  global const ushort* piece = matrix.indices + block.index;
  for (uint number = block.group; number < next.group; ++number) {
    const Group group = matrix.groups[number];
    global const real* tile_x = x + group.column;
    int left = group.pieces;
    if (group.width == 4) {
      for (; left > 0; --left, piece += 1 + group.length, values += 4 * group.length * size) {
        y[*piece] += sum_of_quads(group.length, piece + 1, values, size, tile_x);
      }
    }
    for (; left >= VECT_WIDTH; left -= VECT_WIDTH) {
      add_pieces(group.length, piece, values, size, tile_x, y);
      piece += (1 + group.length) * VECT_WIDTH;
      values += group.length * VECT_WIDTH * size;
    }
    for (; left > 0; --left, piece += 1 + group.length, values += group.length * size) {
      y[*piece] += sum_of_singles(group.length, piece + 1, values, size, tile_x);
    }
  }
}

__attribute__((reqd_work_group_size(BLOCKDIM, 1, 1)))
kernel void spmv(
    const int tasks,
    const int value_bytes,
    const int band_form,
    global const int* restrict task_blocks,
    global const Block* restrict blocks,
    global const Band* restrict bands,
    global const int* restrict offsets,
    global const int* restrict diagonal_starts,
    global const Stretch* restrict stretches,
    global const Group* restrict groups,
    global const ushort* restrict indices,
    global const real* restrict hybrid_values,
    global const real* restrict diagonal_values,
    global const real* restrict x,
    global real* restrict y,
    const int overwrite) {
  const int task = get_global_id(0);
  if (task >= tasks) return;
  const Matrix matrix = {band_form, bands, offsets, diagonal_starts, stretches, groups, indices,
                         (Values)hybrid_values, (Values)diagonal_values};

  for (int index = task_blocks[task]; index < task_blocks[task + 1]; ++index) {
    const Block block = blocks[index];
    const Block next = blocks[index + 1];
    if (overwrite) {  // For y = A x, the rows outside the bands are cleared here.
      size_t row = block.row;
      for (uint band = block.band; band < next.band; row = bands[band++].end_row) {
        for (; row < bands[band].first_row; ++row) y[row] = 0;
      }
      for (; row < next.row; ++row) y[row] = 0;
    }
    if (value_bytes == 0) {
      add_block(block, next, matrix, 0, x, y, overwrite);
    } else if (value_bytes == sizeof(float)) {
      add_block(block, next, matrix, sizeof(float), x, y, overwrite);
    } else {
      add_block(block, next, matrix, sizeof(real), x, y, overwrite);
    }
  }
}
