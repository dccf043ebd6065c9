// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <array>
#include <cstdint>

#include "sparse/csr.hpp"

// Every generator gives the same bits for the same arguments on any machine and with any number of
// threads, takes time linear in rows plus entries, and draws values uniformly from (-1, 1]. Each
// refuses a matrix that 32-bit indices or the free memory cannot hold, before building it.

namespace clsweep {

/// Exactly `nnz` entries in uniform columns. Row lengths differ by one at most.
Csr uniform_matrix(std::int32_t rows, std::int32_t cols, std::int64_t nnz, std::uint64_t seed);

}  // namespace clsweep
