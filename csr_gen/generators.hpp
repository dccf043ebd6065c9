// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <array>
#include <cstdint>

#include "sparse/csr.hpp"

// Every generator gives the same bits for the same arguments on any machine and with any number of
// threads, takes time linear in rows plus entries, and draws values uniformly from (-1, 1]. Each
// refuses a matrix that 32-bit indices or the free memory cannot hold, before building it.

namespace clsweep {

/// The matrix has exactly `nnz` entries in uniform columns. Row lengths differ by one at most.
Csr uniform_matrix(std::int32_t rows, std::int32_t cols, std::int64_t nnz, std::uint64_t seed);

/// OpenDwarfs' distribution. Row lengths are normal around `cols * density_ppm / 10^6`, with
/// `relative_deviation` times that mean as their deviation, rounded, and kept within 0 and
/// min(cols, twice the mean). Columns are uniform.
Csr opendwarfs_matrix(std::int32_t rows, std::int32_t cols, double density_ppm,
                      double relative_deviation, std::uint64_t seed);

/// The matrix has an entry wherever |row - column| <= bandwidth.
Csr banded_matrix(std::int32_t size, std::int32_t bandwidth, std::uint64_t seed);

/// A star joins a grid point to its neighbours along the axes; a box also along the diagonals.
enum class Stencil { star, box };

/// The matrix has a row per point of a 2-D or 3-D grid. x runs fastest, and nothing wraps around.
Csr stencil_matrix(int dimensions, std::int32_t side, Stencil stencil, std::uint64_t seed);

/// The chances of the top left, top right, bottom left and bottom right quadrant.
using QuadrantShares = std::array<double, 4>;
inline constexpr QuadrantShares graph500_shares{0.57, 0.19, 0.19, 0.05};
inline constexpr int max_rmat_scale = 30;

/// R-MAT with 2^scale rows and columns. Each draw picks a quadrant `scale` times over, and draws
/// that end in the same cell make one entry.
Csr rmat_matrix(int scale, std::int64_t draws, const QuadrantShares& shares, std::uint64_t seed);

/// Puts `copies` of `block` along the diagonal, with the block's own values.
Csr repeated_matrix(const Csr& block, std::int32_t copies);

}  // namespace clsweep
