// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/sparse_layouts.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t rows_per_piece = 32;

/// Writing a row of the result costs about as much as this many entries.
constexpr std::int64_t row_cost = 4;

}  // namespace

Layout make_row_tasks(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const auto first_row = [&](std::int64_t piece) {
    return static_cast<std::int32_t>(std::min<std::int64_t>(piece * rows_per_piece, matrix.rows));
  };
  std::vector<std::int64_t> costs;
  for (std::int64_t piece = 0; first_row(piece) < matrix.rows; ++piece) {
    const std::int32_t begin = first_row(piece);
    const std::int32_t end = first_row(piece + 1);
    costs.push_back(matrix.starts[end] - matrix.starts[begin] + row_cost * (end - begin));
  }
  std::vector<std::int32_t> task_rows = balanced_tasks(costs);
  std::transform(task_rows.begin(), task_rows.end(), task_rows.begin(), first_row);
  Layout layout;
  add_tasks(layout, "task_rows", std::move(task_rows));
  return layout;
}

}  // namespace clsweep
