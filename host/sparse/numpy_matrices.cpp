// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/numpy_matrices.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/limits.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

using Indices = std::vector<std::int32_t>;

void require_shape(const StoredArray& array, const Shape& shape, std::string_view meaning) {
  if (array.shape() != shape) {
    refuse("{}: found the shape {}, expected {}: {}", array.name(), format_shape(array.shape()),
           format_shape(shape), meaning);
  }
}

/// Converts each member once and lets go of it, so that the stored arrays do not add to the peak.
class NpzParser {
 public:
  NpzParser(std::string_view file, NpzMembers members, ElementType precision)
      : file_(file), members_(std::move(members)), precision_(precision) {}

  Csr matrix() {
    const std::string format = take("format.npy").text();
    if (format != "csr" && format != "csc" && format != "coo") {
      refuse("{}: found the format {}, expected csr, csc or coo (save matrix.tocsr())", file_,
             excerpt(format));
    }
    read_shape();
    read_values();
    const auto entries = std::ssize(values_);
    Csr result = format == "csr" ? from_csr() : format == "csc" ? from_csc() : from_coo();
    if (result.nnz() < entries) {
      require_fitting_sums(file_, result, precision_, 0);
    }
    return result;
  }

 private:
  StoredArray take(const std::string& name) {
    auto member = members_.extract(name);
    if (!member) {
      refuse("{}: found no {}, expected a sparse matrix as scipy.sparse.save_npz writes it", file_,
             name);
    }
    return std::move(member.mapped());
  }

  void read_shape() {
    const StoredArray shape = take("shape.npy");
    require_shape(shape, {2}, "the rows and columns of a matrix");
    const Indices extents = shape.indices();
    rows_ = extents[0];
    cols_ = extents[1];
    if (rows_ < 0 || cols_ < 0) {
      refuse("{}: found {} rows and {} columns, expected counts from 0", shape.name(), rows_,
             cols_);
    }
  }

  void read_values() {
    const StoredArray data = take("data.npy");
    if (data.shape().size() != 1) {
      refuse("{}: found the shape {}, expected one dimension", data.name(),
             format_shape(data.shape()));
    }
    require_capacity(file_, rows_, data.shape()[0]);
    values_ = data.values(precision_);
  }

  static void require_below(std::string_view name, std::span<const std::int32_t> indices,
                            std::int32_t count, std::string_view axis) {
    for (std::size_t entry = 0; entry < indices.size(); ++entry) {
      if (indices[entry] < 0 || indices[entry] >= count) {
        refuse("{}: found {} for entry {}, expected a {} index from 0 to {}", name, indices[entry],
               entry, axis, count - 1);
      }
    }
  }

  Indices take_indices(const std::string& name, std::int32_t count, std::string_view axis) {
    const StoredArray array = take(name);
    require_shape(array, {std::ssize(values_)}, "an index for each value");
    Indices indices = array.indices();
    require_below(array.name(), indices, count, axis);
    return indices;
  }

  Indices take_pointers(std::int32_t count, std::string_view axis) {
    const StoredArray array = take("indptr.npy");
    require_shape(array, {std::int64_t{count} + 1},
                  fmt::format("a pointer for each {} and one more", axis));
    Indices pointers = array.indices();
    if (pointers.front() != 0 || pointers.back() != std::ssize(values_)) {
      refuse("{}: found pointers from {} to {}, expected 0 to {}, the number of values",
             array.name(), pointers.front(), pointers.back(), values_.size());
    }
    if (const auto fall = std::is_sorted_until(pointers.begin(), pointers.end());
        fall != pointers.end()) {
      refuse("{}: found {} after {} at [{}], expected pointers that never decrease", array.name(),
             *fall, *(fall - 1), fall - pointers.begin());
    }
    return pointers;
  }

  Csr from_csr() {
    Csr result{rows_, cols_, take_pointers(rows_, "row"),
               take_indices("indices.npy", cols_, "column"), std::move(values_)};
    sort_and_sum(result);
    return result;
  }

  Csr from_csc() {
    const Indices pointers = take_pointers(cols_, "column");
    Indices columns(values_.size());
    for (std::int32_t col = 0; col < cols_; ++col) {
      std::fill(columns.begin() + pointers[col], columns.begin() + pointers[col + 1], col);
    }
    return from_positions(take_indices("indices.npy", rows_, "row"), std::move(columns));
  }

  Csr from_coo() {
    if (!members_.contains("coords.npy")) {
      Indices rows = take_indices("row.npy", rows_, "row");
      return from_positions(std::move(rows), take_indices("col.npy", cols_, "column"));
    }
    const StoredArray coords = take("coords.npy");
    require_shape(coords, {2, std::ssize(values_)}, "a row and a column for each value");
    Indices rows = coords.indices();
    Indices columns(rows.begin() + std::ssize(values_), rows.end());
    rows.resize(values_.size());
    require_below(coords.name(), rows, rows_, "row");
    require_below(coords.name(), columns, cols_, "column");
    return from_positions(std::move(rows), std::move(columns));
  }

  Csr from_positions(Indices rows, Indices columns) {
    TripletBlocks entries;
    for (std::size_t entry = 0; entry < values_.size(); ++entry) {
      entries.add({rows[entry], columns[entry], values_[entry]});
    }
    rows = Indices();
    columns = Indices();
    values_ = std::vector<double>();
    return assemble_blocks(rows_, cols_, entries.take());
  }

  std::string_view file_;
  NpzMembers members_;
  ElementType precision_;
  std::int32_t rows_ = 0;
  std::int32_t cols_ = 0;
  std::vector<double> values_;
};

}  // namespace

bool is_sparse_member(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{"format.npy", "shape.npy",   "data.npy",
                                                  "indptr.npy", "indices.npy", "row.npy",
                                                  "col.npy",    "coords.npy"};
  return std::find(names.begin(), names.end(), name) != names.end();
}

Csr sparse_from_npz(std::string_view file, NpzMembers members, ElementType precision) {
  return NpzParser(file, std::move(members), precision).matrix();
}

Csr dense_from_npy(const StoredArray& array, ElementType precision) {
  const Shape& shape = array.shape();
  if (shape.size() != 2) {
    refuse("{}: found the shape {}, expected the two dimensions of a matrix", array.name(),
           format_shape(shape));
  }
  require_capacity(array.name(), shape[0], shape[0] * shape[1]);
  Csr matrix;
  matrix.rows = static_cast<std::int32_t>(shape[0]);
  matrix.cols = static_cast<std::int32_t>(shape[1]);
  matrix.values = array.values(precision);
  matrix.columns.resize(matrix.values.size());
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    const auto start = matrix.columns.begin() + matrix.nnz();
    std::iota(start, start + matrix.cols, 0);
    matrix.row_starts.push_back(matrix.nnz() + matrix.cols);
  }
  return matrix;
}

}  // namespace clsweep
