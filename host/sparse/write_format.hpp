// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string_view>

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

}  // namespace clsweep
