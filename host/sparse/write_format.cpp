// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/write_format.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>

#include "support/error.hpp"

namespace clsweep {
namespace {

/// A name's last part in lower case, apart from ".gz".
struct Ending {
  std::string extension;
  bool gzip = false;
};

Ending ending_of(const fs::path& path) {
  std::string name = path.filename().string();
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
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

}  // namespace clsweep
