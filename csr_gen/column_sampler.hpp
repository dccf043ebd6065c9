// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace clsweep {

/// Draws rows of distinct, ascending columns, every subset being equally likely, in time linear in
/// the row's length however full the row is. It keeps scratch memory, so each thread needs its own.
class ColumnSampler {
 public:
  explicit ColumnSampler(std::int32_t cols) : cols_(static_cast<std::uint32_t>(cols)) {}

  /// `row` is no longer than the matrix is wide.
  void fill(std::span<std::int32_t> row, Random& random);

 private:
  void fill_dense(std::span<std::int32_t> row, Random& random);
  void fill_sparse(std::span<std::int32_t> row, Random& random);
  void draw_sorted(std::span<std::int32_t> columns, Random& random);

  std::uint32_t cols_;
  std::vector<std::uint64_t> taken_;
  std::vector<std::uint32_t> draws_;
  std::vector<std::uint32_t> bucket_starts_;
};

}  // namespace clsweep
