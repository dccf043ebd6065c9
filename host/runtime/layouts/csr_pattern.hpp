// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <span>

#include "runtime/layouts/layout.hpp"

namespace clsweep {

/// The structure of a case's sparse matrix.
struct CsrPattern {
  /// Refuses a user's case whose Ap and Aj are not CSR with ascending columns.
  explicit CsrPattern(const LayoutInput& input);

  std::int32_t nnz() const { return starts.back(); }
  std::int32_t length(std::int32_t row) const { return starts[row + 1] - starts[row]; }
  std::span<const std::int32_t> columns_of(std::int32_t row) const {
    return columns.subspan(starts[row], length(row));
  }

  std::int32_t rows;
  std::int32_t cols;
  std::span<const std::int32_t> starts;
  std::span<const std::int32_t> columns;
};

}  // namespace clsweep
