// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "arrays/archive_writer.hpp"
#include "sparse/csr.hpp"
#include "support/files.hpp"

namespace clsweep {

enum class MatrixSyntax { opendwarfs, matrix_market, npz };

struct FileFormat {
  MatrixSyntax syntax = MatrixSyntax::opendwarfs;
  bool gzip = false;

  bool operator==(const FileFormat&) const = default;
};

/// The format that a file's ending asks for. OpenDwarfs text has no ending of its own, so it takes
/// any other name, unless the name promises a format that cannot be written.
FileFormat format_of(const fs::path& path);

/// The name is csr, csr.gz, mtx, mtx.gz or npz, and text is also compressed if `path` ends in .gz.
/// An unknown name is refused, as is a name that contradicts the file's ending.
FileFormat format_named(std::string_view name, const fs::path& path);

/// Refuses several matrices unless the format can hold them.
void require_room(FileFormat format, std::int32_t matrices);

/// The kind of output that a matrix file is; see support/outputs.hpp.
inline constexpr const char* matrix_kind = "matrix";

/// Writes matrices one at a time, into a file that appears whole at commit(). Every value reads
/// back as the same double. Failures to write are std::system_error.
class MatrixWriter {
 public:
  /// The caller must call write() `matrices` times. Only OpenDwarfs text holds several matrices.
  MatrixWriter(const fs::path& path, FileFormat format, std::int32_t matrices = 1);

  void write(const Csr& matrix);
  void commit();

 private:
  using Formatter = std::function<std::string(std::size_t begin, std::size_t end)>;

  void write_text(std::string_view text);
  /// Writes format(begin, end) for consecutive pieces of [0, count), formatted on all threads.
  void write_items(std::size_t count, const Formatter& format);
  template <typename Number>
  void write_line_of(const std::vector<Number>& numbers);
  void write_matrix_market(const Csr& matrix);

  MatrixSyntax syntax_;
  AtomicFile file_;
  std::optional<ArchiveWriter> gzip_;
};

}  // namespace clsweep
