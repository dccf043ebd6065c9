// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <new>
#include <optional>

#include "arrays/archive_reader.hpp"
#include "arrays/compression.hpp"
#include "arrays/excerpt.hpp"
#include "sparse/fields.hpp"
#include "sparse/market_header.hpp"
#include "sparse/matrix_market.hpp"
#include "sparse/numpy_matrices.hpp"
#include "sparse/opendwarfs.hpp"
#include "sparse/plain_text.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

using Matrices = std::vector<Csr>;

/// Gives the file from its start, since an archive may have to be read twice.
using Opener = std::function<std::unique_ptr<Source>()>;

/// A braced list would copy the matrix.
Matrices only(Csr matrix) {
  Matrices matrices;
  matrices.push_back(std::move(matrix));
  return matrices;
}

/// Reads anything but an archive.
Matrices read_unpacked(Source& source, ElementType precision) {
  if (source.peek(npy_magic.size()) == npy_magic) {
    return only(dense_from_npy(StoredArray(source), precision));
  }
  TextReader text(source);
  while (text.peek_word().starts_with('#')) {  // Scripts put such notes on top of any format.
    text.filled_line();
  }
  const std::string_view first_word = text.peek_word();
  if (first_word.empty()) {
    text.fail("an empty file", "a matrix");
  }
  if (parse_number(first_word)) {
    return read_opendwarfs(text, precision);
  }
  return only(read_matrix_market(text, precision));
}

Matrices read_member(ArchiveReader& archive, ElementType precision) {
  return read_unpacked(*decompressed(archive.open_current()), precision);
}

/// SuiteSparse keeps the matrix in NAME/NAME.mtx, beside right-hand sides and notes.
bool is_suitesparse_matrix(const fs::path& path) {
  return path.extension() == ".mtx" && path.stem() == path.parent_path().filename();
}

bool starts_with_banner(Source& member) {
  constexpr std::size_t enough_for_indentation = 256;
  return is_banner(plain_text(member)->peek(enough_for_indentation));
}

/// What one pass over an archive finds.
struct Inventory {
  std::optional<Matrices> suitesparse;
  NpzMembers arrays;
  std::vector<std::string> files;
  std::vector<std::string> market_files;
};

Inventory take_inventory(Source& source, Packing packing, ElementType precision) {
  Inventory found;
  ArchiveReader archive(source, packing);
  while (const auto path = archive.next_file()) {
    if (fs::path(*path).filename().string().starts_with('.')) {
      continue;  // macOS adds ._NAME for every file.
    }
    found.files.push_back(*path);
    if (is_suitesparse_matrix(*path)) {
      if (found.suitesparse) {
        refuse("{}: found a second matrix, {}, expected one (unpack it and give the folder)",
               source.name(), excerpt(*path));
      }
      found.suitesparse = read_member(archive, precision);
    } else if (is_sparse_member(*path)) {
      found.arrays.insert_or_assign(*path, StoredArray(*archive.open_current()));
    } else if (starts_with_banner(*archive.open_current())) {
      found.market_files.push_back(*path);
    }
  }
  source.drain();
  return found;
}

std::string describe_files(const std::vector<std::string>& files) {
  constexpr std::size_t most_shown = 4;
  std::vector<std::string> shown;
  for (std::size_t index = 0; index < std::min(files.size(), most_shown); ++index) {
    shown.push_back(excerpt(files[index]));
  }
  return files.empty() ? "an empty archive"
                       : fmt::format("the files {}{}", fmt::join(shown, ", "),
                                     files.size() > most_shown ? " and more" : "");
}

Matrices read_archive(const Opener& open, Source& source, Packing packing, ElementType precision) {
  Inventory found = take_inventory(source, packing, precision);
  if (found.suitesparse) {
    return std::move(*found.suitesparse);
  }
  if (!found.arrays.empty() && found.files.size() > 1) {
    return only(sparse_from_npz(source.name(), std::move(found.arrays), precision));
  }
  const auto& candidates = found.market_files.empty() ? found.files : found.market_files;
  if (candidates.size() == 1) {
    found.arrays.clear();
    const auto again = decompressed(open());
    ArchiveReader archive(*again, packing);
    while (const auto path = archive.next_file()) {
      if (*path == candidates.front()) {
        return read_member(archive, precision);
      }
    }
  }
  refuse("{}: found {}, expected NAME/NAME.mtx, a single matrix or a SciPy sparse .npz",
         source.name(), describe_files(candidates));
}

Matrices read_any(const Opener& open, ElementType precision) {
  const auto source = decompressed(open());
  try {
    if (const auto packing = packing_of(*source); packing && holds_files(*packing)) {
      return read_archive(open, *source, *packing, precision);
    }
    return read_unpacked(*source, precision);
  } catch (const std::bad_alloc&) {  // Memory that was free at the check can be gone by now.
    refuse("{}: found a matrix that exhausts the memory, expected one that fits in the free {}",
           source->name(), format_bytes(free_memory_bytes()));
  }
}

}  // namespace

std::vector<Csr> read_matrices(const fs::path& path, ElementType precision) {
  return read_any([&] { return open_file(path); }, precision);
}

std::vector<Csr> parse_matrices(const std::string& name, std::string_view bytes,
                                ElementType precision) {
  return read_any([&] { return open_bytes(name, bytes); }, precision);
}

}  // namespace clsweep
