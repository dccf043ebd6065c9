// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/dense.hpp"

#include <cmath>
#include <cstring>

#include "arrays/archive_reader.hpp"
#include "arrays/compression.hpp"
#include "arrays/npy.hpp"
#include "arrays/stored_array.hpp"
#include "sparse/importer.hpp"
#include "sparse/matrix_market.hpp"
#include "sparse/text_formats.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

/// The readers give doubles, which may have rounded a larger integer.
void require_exact_integers(std::string_view file, const Csr& matrix, ElementType type) {
  const bool wide_integer = size_of(type) == 8 && is_integer(type);
  for (const double value : matrix.values) {
    if (wide_integer && std::abs(value) >= 0x1p53) {
      refuse("{}: found {}, expected an integer below 2^53 (a .npy file keeps larger ones exact)",
             file, value);
    }
  }
}

/// As a .npy file, the elements are converted to every type by the same rules as a user's array.
std::string as_npy(std::string_view file, const Csr& matrix) {
  const std::int64_t size = std::int64_t{matrix.rows} * matrix.cols;
  if (size > max_index) {
    refuse(
        "{}: found {} rows of {} elements, expected at most {} in all (the limit of 32-bit "
        "indices)",
        file, matrix.rows, matrix.cols, max_index);
  }
  require_memory(2 * sizeof(double) * size, fmt::format("{}: an array of {} elements", file, size));
  std::string bytes = npy_header("=f8", {matrix.rows, matrix.cols});
  const std::size_t header_bytes = bytes.size();
  bytes.resize(header_bytes + size * sizeof(double));
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int32_t entry = matrix.row_starts[row]; entry < matrix.row_starts[row + 1]; ++entry) {
      const std::int64_t element = row * matrix.cols + matrix.columns[entry];
      std::memcpy(&bytes[header_bytes + element * sizeof(double)], &matrix.values[entry],
                  sizeof(double));
    }
  }
  return bytes;
}

/// Other text is refused, since a plain table that was read as an edge list would give wrong
/// values.
Csr read_dense_text(Source& source, ElementType precision) {
  TextReader text(source);
  if (text_format_of(text) != TextFormat::market) {
    refuse(
        "{}: found another format, expected a .npy, Matrix Market or MATLAB file (read a plain "
        "table with numpy.loadtxt and write it with numpy.save)",
        source.name());
  }
  return read_matrix_market(text, precision);
}

StoredArray stored_operand(Source& source, ElementType type, std::string_view name) {
  if (is_npy(source)) {
    return StoredArray(source);
  }
  if (packing_of(source) == Packing::zip) {
    refuse("{}: found a zip or .npz file, expected one array (save it with numpy.save)",
           source.name());
  }
  const ElementType precision = type == ElementType::f32 ? type : ElementType::f64;
  const Csr matrix = is_matlab(source) ? import_matlab(source, precision, name)
                                       : read_dense_text(source, precision);
  require_exact_integers(source.name(), matrix, type);
  return StoredArray(*open_bytes(source.name(), as_npy(source.name(), matrix)));
}

}  // namespace

Array read_dense(const fs::path& path, ElementType type, std::string_view name, Missing missing) {
  return stored_operand(*decompressed(open_file(path)), type, name).converted(type, missing);
}

}  // namespace clsweep
