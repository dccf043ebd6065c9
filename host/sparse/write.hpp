// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>

#include "sparse/csr.hpp"
#include "sparse/write_format.hpp"
#include "sparse/write_text_stream.hpp"
#include "support/files.hpp"

namespace clsweep {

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
  MatrixSyntax syntax_;
  AtomicFile file_;
  TextStream text_;
};

/// Writes one matrix, in the format that the file's ending asks for.
void write_matrix(const fs::path& path, const Csr& matrix);

}  // namespace clsweep
