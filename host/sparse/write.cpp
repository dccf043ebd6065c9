// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/write.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>

#include "arrays/npy.hpp"
#include "sparse/write_zip.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

/// A name's last part in lower case, apart from ".gz".
struct Ending {
  std::string extension;
  bool gzip = false;
};

Ending ending_of(const fs::path& path) {
  std::string name = lower_case(path.filename().string());
  const bool gzip = name.ends_with(".gz");
  name.resize(gzip ? name.rfind('.') : name.size());
  const std::size_t dot = name.rfind('.');
  return {dot == std::string::npos ? "" : name.substr(dot + 1), gzip};
}

std::optional<MatrixSyntax> syntax_named(std::string_view name) {
  if (name == "csr") {
    return MatrixSyntax::opendwarfs;
  }
  if (name == "mtx" || name == "mm") {
    return MatrixSyntax::matrix_market;
  }
  return name == "npz" ? std::optional(MatrixSyntax::npz) : std::nullopt;
}

FileFormat checked(FileFormat format, const fs::path& path) {
  if (format.syntax == MatrixSyntax::npz && format.gzip) {
    refuse("{}: SciPy cannot load a gzipped .npz; leave out the .gz", path.string());
  }
  return format;
}

/// The C++ standard fixes what to_chars writes: the shortest text that reads back exactly.
template <typename Number>
void append_number(std::string& text, Number number, char separator) {
  std::array<char, 32> digits;
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  text.push_back(separator);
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

FileFormat format_of(const fs::path& path) {
  const Ending ending = ending_of(path);
  for (const char* foreign : {"bz2", "csv", "h5", "mat", "npy", "tar", "tgz", "xz", "zip", "zst"}) {
    if (ending.extension == foreign) {
      refuse("{}: cannot write a .{} file, expected .csr, .csr.gz, .mtx, .mtx.gz or .npz",
             path.string(), foreign);
    }
  }
  return checked({syntax_named(ending.extension).value_or(MatrixSyntax::opendwarfs), ending.gzip},
                 path);
}

FileFormat format_named(std::string_view name, const fs::path& path) {
  const bool gzip = name.ends_with(".gz");
  const auto syntax = syntax_named(gzip ? name.substr(0, name.rfind('.')) : name);
  if (!syntax) {
    refuse("found the format '{}', expected csr, csr.gz, mtx, mtx.gz or npz", name);
  }
  const Ending ending = ending_of(path);
  const auto promised = syntax_named(ending.extension);
  if (promised && (promised != syntax || (gzip && !ending.gzip))) {
    refuse("{}: the file's ending contradicts the format {}", path.string(), name);
  }
  return checked({*syntax, gzip || ending.gzip}, path);
}

void require_room(FileFormat format, std::int32_t matrices) {
  if (matrices > 1 && format.syntax != MatrixSyntax::opendwarfs) {
    refuse("found {} matrices to write, but only OpenDwarfs CSR text holds more than one",
           matrices);
  }
}

MatrixWriter::MatrixWriter(const fs::path& path, FileFormat format, std::int32_t matrices)
    : syntax_(format.syntax), file_(path, matrix_kind) {
  require_room(format, matrices);
  if (format.gzip) {
    gzip_.emplace(file_, ArchiveWriter::Format::gzip);
    gzip_->start_member("text", 0);
  }
  if (syntax_ == MatrixSyntax::opendwarfs) {
    write_text(fmt::format("{}\n", matrices));
  }
}

void MatrixWriter::write(const Csr& matrix) {
  if (syntax_ == MatrixSyntax::npz) {
    write_npz(file_, matrix);
  } else if (syntax_ == MatrixSyntax::matrix_market) {
    write_matrix_market(matrix);
  } else {
    write_text(opendwarfs_header(matrix));
    write_line_of(matrix.row_starts);
    write_line_of(matrix.columns);
    write_line_of(matrix.values);
  }
}

void MatrixWriter::commit() {
  if (gzip_) {
    gzip_->finish();
  }
  file_.commit();
}

void MatrixWriter::write_text(std::string_view text) {
  gzip_ ? gzip_->write(text) : file_.write(text);
}

void MatrixWriter::write_items(std::size_t count, const Formatter& format) {
  constexpr std::size_t items_per_piece = 1 << 15;
  constexpr std::size_t pieces_per_thread = 8;
  const std::size_t items_per_batch = items_per_piece * pieces_per_thread * thread_count();
  for (std::size_t first = 0; first < count; first += items_per_batch) {
    const std::size_t items = std::min(items_per_batch, count - first);
    std::vector<std::string> pieces(ceil_div(items, items_per_piece));
    parallel_ranges(items, items_per_piece, [&](std::size_t begin, std::size_t end) {
      pieces[begin / items_per_piece] = format(first + begin, first + end);
    });
    for (const std::string& piece : pieces) {
      write_text(piece);
    }
  }
}

template <typename Number>
void MatrixWriter::write_line_of(const std::vector<Number>& numbers) {
  write_items(numbers.size(), [&](std::size_t begin, std::size_t end) {
    std::string text;
    for (std::size_t index = begin; index < end; ++index) {
      append_number(text, numbers[index], index + 1 < numbers.size() ? ' ' : '\n');
    }
    return text;
  });
}

void MatrixWriter::write_matrix_market(const Csr& matrix) {
  write_text(fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix.rows,
                         matrix.cols, matrix.nnz()));
  const auto& starts = matrix.row_starts;
  write_items(matrix.columns.size(), [&](std::size_t begin, std::size_t end) {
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

}  // namespace clsweep
