// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/read.hpp"

#include <fmt/core.h>

#include <functional>
#include <new>
#include <optional>

#include "arrays/archive_reader.hpp"
#include "arrays/compression.hpp"
#include "arrays/excerpt.hpp"
#include "sparse/boeing_header.hpp"
#include "sparse/foreign_formats.hpp"
#include "sparse/market_header.hpp"
#include "sparse/matlab.hpp"
#include "sparse/numpy_matrices.hpp"
#include "sparse/plain_text.hpp"
#include "sparse/text_formats.hpp"
#include "sparse/words.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

using Matrices = std::vector<Csr>;

/// Gives the file from its start, since an archive may have to be read twice.
using Opener = std::function<std::unique_ptr<Source>()>;

/// Reads anything but an archive.
Matrices read_unpacked(Source& source, ElementType precision) {
  if (source.peek(npy_magic.size()) == npy_magic) {
    return only_matrix(dense_from_npy(StoredArray(source), precision));
  }
  if (is_matlab(source)) {
    return only_matrix(read_matlab(source, precision));
  }
  return read_text(source, precision);
}

Matrices read_member(ArchiveReader& archive, ElementType precision) {
  return read_unpacked(*decompressed(archive.open_current()), precision);
}

/// SuiteSparse keeps the matrix in NAME/NAME.mtx or NAME/NAME.rb, beside right-hand sides and
/// notes.
bool has_its_folders_name(const fs::path& path) {
  return path.stem() == path.parent_path().filename();
}

/// What one pass over an archive finds.
struct Inventory {
  std::optional<Matrices> suitesparse;
  NpzMembers arrays;
  std::vector<std::string> files;
  std::vector<std::string> named_files;  ///< NAME/NAME.rb and NAME/NAME.mat
  std::vector<std::string> market_files;
  std::vector<std::string> other_matrix_files;

  void classify(const fs::path& path, Source& member) {
    const bool matlab = is_matlab(member);
    const bool npy = member.peek(npy_magic.size()) == npy_magic;
    const auto text = plain_text(member);
    const std::string_view head = text->peek(TextReader::head_bytes);
    if (has_its_folders_name(path) && (matlab || starts_like_boeing(head))) {
      named_files.push_back(path);
    } else if (is_banner(head)) {
      market_files.push_back(path);
    } else if (matlab || npy || starts_like_published_text(head)) {
      other_matrix_files.push_back(path);
    }
  }

  /// The files of the likeliest kind that there is.
  const std::vector<std::string>& candidates() const {
    for (const auto* kind : {&named_files, &market_files, &other_matrix_files}) {
      if (!kind->empty()) {
        return *kind;
      }
    }
    return files;
  }
};

Inventory take_inventory(Source& source, Packing packing, ElementType precision) {
  Inventory found;
  ArchiveReader archive(source, packing);
  while (const auto path = archive.next_file()) {
    if (fs::path(*path).filename().string().starts_with('.')) {
      continue;  // macOS adds ._NAME for every file.
    }
    found.files.push_back(*path);
    if (path->ends_with(".mtx") && has_its_folders_name(*path)) {
      if (found.suitesparse) {
        refuse("{}: found a second matrix, {}, expected one (unpack it and give the folder)",
               source.name(), excerpt(*path));
      }
      found.suitesparse = read_member(archive, precision);
    } else if (is_sparse_member(*path)) {
      found.arrays.insert_or_assign(*path, StoredArray(*archive.open_current()));
    } else {
      found.classify(*path, *archive.open_current());
    }
  }
  source.drain();
  return found;
}

Matrices read_archive(const Opener& open, Source& source, Packing packing, ElementType precision) {
  Inventory found = take_inventory(source, packing, precision);
  if (found.suitesparse) {
    return std::move(*found.suitesparse);
  }
  if (!found.arrays.empty() && found.files.size() > 1) {
    return only_matrix(sparse_from_npz(source.name(), std::move(found.arrays), precision));
  }
  const auto& candidates = found.candidates();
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
  constexpr std::string_view expected = "NAME/NAME.mtx, a single matrix or a SciPy sparse .npz";
  if (const auto guess = foreign_archive(found.files)) {
    refuse("{}: found {}, expected {} ({})", source.name(), guess->found(), expected,
           guess->advice);
  }
  refuse("{}: found {}, expected {}", source.name(),
         candidates.empty() ? "an empty archive" : "the files " + first_names(candidates),
         expected);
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
