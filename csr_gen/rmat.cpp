// SPDX-License-Identifier: LGPL-2.1-only
// R-MAT (Chakrabarti, Zhan and Faloutsos, 2004). Picking a quadrant is picking the upper or lower
// half, and then the left or right half given that choice. So the draws are first dealt to rows,
// and each row's draws then to columns. Dealing them all at once, half by half, reaches the cells
// in ascending order and each cell once, which leaves nothing to sort or merge.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "csr_gen/generators.hpp"
#include "csr_gen/rows.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

/// For each bit of an index, the chance that it is set.
using BitChances = std::array<double, max_rmat_scale>;

/// Deals `draws` to the indices that start with `prefix` and have `bits` more bits, and calls
/// take(index, draws) for each index that gets a draw.
template <typename Take>
void deal(std::int32_t draws, std::int32_t prefix, int bits, const BitChances& chances,
          Random& random, const Take& take) {
  // Most draws are soon alone, and then need no branch that depends on chance.
  while (draws == 1 && bits > 0) {
    prefix = 2 * prefix + static_cast<int>(random.unit() < chances[--bits]);
  }
  if (draws == 0) {
    return;
  }
  if (bits == 0) {
    take(prefix, draws);
    return;
  }
  std::int32_t high_draws = 0;
  for (std::int32_t draw = 0; draw < draws; ++draw) {
    high_draws += static_cast<int>(random.unit() < chances[bits - 1]);
  }
  deal(draws - high_draws, 2 * prefix, bits - 1, chances, random, take);
  deal(high_draws, 2 * prefix + 1, bits - 1, chances, random, take);
}

double chance_of_second(double first, double second) {
  return second > 0 ? second / (first + second) : 0;
}

void require_shares(const QuadrantShares& shares) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (!(std::abs(sum - 1) <= 1e-6) || *std::min_element(shares.begin(), shares.end()) < 0) {
    refuse("found the shares {},{},{},{}, expected four numbers from 0 that add up to 1", shares[0],
           shares[1], shares[2], shares[3]);
  }
}

/// Cuts each row down to its first `lengths[row]` entries.
void shorten_rows(Csr& matrix, const std::vector<std::int32_t>& lengths) {
  std::int32_t kept = 0;
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    const auto columns = columns_of(matrix, row).first(lengths[row]);
    matrix.row_starts[row] = kept;
    for (const std::int32_t column : columns) {
      matrix.columns[kept++] = column;
    }
  }
  matrix.row_starts.back() = kept;
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
}

}  // namespace

Csr rmat_matrix(int scale, std::int64_t draws, const QuadrantShares& shares, std::uint64_t seed) {
  if (scale < 0 || scale > max_rmat_scale) {
    refuse("found a scale of {}, but 32-bit indices allow 0 to {}", scale, max_rmat_scale);
  }
  if (draws < 0 || draws > max_index) {
    refuse("R-MAT would draw {} entries, but 32-bit indices allow {}", draws, max_index);
  }
  require_shares(shares);
  const std::int32_t size = 1 << scale;
  require_memory(csr_bytes(size, draws) + size * sizeof(std::int32_t),
                 fmt::format("an R-MAT matrix of scale {} with {} draws", scale, draws));

  std::vector<std::int32_t> lengths(size);
  BitChances row_chances;
  row_chances.fill(chance_of_second(shares[0] + shares[1], shares[2] + shares[3]));
  Random row_random = random_for(seed, Draw::row_length, 0);
  deal(static_cast<std::int32_t>(draws), 0, scale, row_chances, row_random,
       [&](std::int32_t row, std::int32_t row_draws) { lengths[row] = row_draws; });
  Csr matrix = lay_out_rows(size, size, [&](std::int32_t row) { return lengths[row]; });

  const std::array right_given_half{chance_of_second(shares[0], shares[1]),
                                    chance_of_second(shares[2], shares[3])};
  parallel_rows(matrix, [&, column_chances = BitChances{}](std::int32_t row) mutable {
    for (int bit = 0; bit < scale; ++bit) {
      column_chances[bit] = right_given_half[row >> bit & 1];
    }
    const auto columns = columns_of(matrix, row);
    std::int32_t distinct = 0;
    Random random = random_for(seed, Draw::columns, row);
    deal(lengths[row], 0, scale, column_chances, random,
         [&](std::int32_t column, std::int32_t) { columns[distinct++] = column; });
    lengths[row] = distinct;
  });
  shorten_rows(matrix, lengths);
  draw_values(matrix, seed);
  return matrix;
}

}  // namespace clsweep
