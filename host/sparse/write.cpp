// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/write.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "arrays/npy.hpp"
#include "sparse/write_zip.hpp"

namespace clsweep {
namespace {

/// The C++ standard fixes what to_chars writes: the shortest text that reads back exactly.
template <typename Number>
void append_number(std::string& text, Number number, char separator) {
  std::array<char, 32> digits;
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  text.push_back(separator);
}

template <typename Number>
void write_line_of(TextStream& stream, const std::vector<Number>& numbers) {
  stream.write_items(numbers.size(), [&](std::size_t begin, std::size_t end) {
    std::string text;
    for (std::size_t index = begin; index < end; ++index) {
      append_number(text, numbers[index], index + 1 < numbers.size() ? ' ' : '\n');
    }
    return text;
  });
}

/// The header has the shape, the density, and the mean and deviation of the row length.
std::string opendwarfs_header(const Csr& matrix) {
  const double rows = std::max(matrix.rows, 1);
  const double mean = matrix.nnz() / rows;
  const double density = mean / std::max(matrix.cols, 1);
  double squares = 0;
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    const double excess = matrix.row_starts[row + 1] - matrix.row_starts[row] - mean;
    squares += excess * excess;
  }
  return fmt::format("\n{}\n{}\n{}\n{}\n{:.6f}\n{:.6f}\n{:.6f}\n", matrix.rows, matrix.cols,
                     matrix.nnz(), std::lround(density * 1e6), density * 100, mean,
                     std::sqrt(squares / rows));
}

void write_opendwarfs(TextStream& stream, const Csr& matrix) {
  stream.write(opendwarfs_header(matrix));
  write_line_of(stream, matrix.row_starts);
  write_line_of(stream, matrix.columns);
  write_line_of(stream, matrix.values);
}

void write_matrix_market(TextStream& stream, const Csr& matrix) {
  stream.write(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows,
                           matrix.cols, matrix.nnz()));
  const auto& starts = matrix.row_starts;
  stream.write_items(matrix.columns.size(), [&](std::size_t begin, std::size_t end) {
    std::string text;
    // An entry's row, counted from 1, is the position of the first row start beyond the entry.
    auto next_start = std::upper_bound(starts.begin(), starts.end(), static_cast<int>(begin));
    for (std::size_t entry = begin; entry < end; ++entry) {
      while (static_cast<std::size_t>(*next_start) <= entry) {
        ++next_start;
      }
      append_number(text, next_start - starts.begin(), ' ');
      append_number(text, matrix.columns[entry] + 1, ' ');
      append_number(text, matrix.values[entry], '\n');
    }
    return text;
  });
}

template <typename T>
StoredMember npy_member(std::string name, std::string_view numpy_type,
                        const std::vector<T>& elements) {
  static_assert(std::endian::native == std::endian::little);
  return {std::move(name),
          npy_header(numpy_type, {static_cast<std::int64_t>(elements.size())}),
          {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)}};
}

/// Writes the members that scipy.sparse.save_npz writes.
void write_npz(AtomicFile& file, const Csr& matrix) {
  const Shape shape{matrix.rows, matrix.cols};
  const std::array members{npy_member("indices.npy", "<i4", matrix.columns),
                           npy_member("indptr.npy", "<i4", matrix.row_starts),
                           StoredMember{"format.npy", npy_header("|S3", {}), "csr"},
                           npy_member("shape.npy", "<i8", shape),
                           npy_member("data.npy", "<f8", matrix.values)};
  write_zip(file, members);
}

}  // namespace

MatrixWriter::MatrixWriter(const fs::path& path, FileFormat format, std::int32_t matrices)
    : syntax_(format.syntax), file_(path, matrix_kind), text_(file_, format.gzip) {
  require_room(format, matrices);
  if (syntax_ == MatrixSyntax::opendwarfs) {
    text_.write(fmt::format("{}\n", matrices));
  }
}

void MatrixWriter::write(const Csr& matrix) {
  switch (syntax_) {
    case MatrixSyntax::opendwarfs:
      return write_opendwarfs(text_, matrix);
    case MatrixSyntax::matrix_market:
      return write_matrix_market(text_, matrix);
    case MatrixSyntax::npz:
      return write_npz(file_, matrix);
  }
}

void MatrixWriter::commit() {
  text_.finish();
  file_.commit();
}

void write_matrix(const fs::path& path, const Csr& matrix) {
  MatrixWriter writer(path, format_of(path));
  writer.write(matrix);
  writer.commit();
}

}  // namespace clsweep
