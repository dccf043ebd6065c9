// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <new>
#include <optional>

#include "arrays/archive_reader.hpp"
#include "arrays/compression.hpp"
#include "arrays/excerpt.hpp"
#include "sparse/csr_text.hpp"
#include "sparse/importer.hpp"
#include "sparse/matrix_market.hpp"
#include "sparse/numpy_matrices.hpp"
#include "sparse/rutherford_boeing.hpp"
#include "sparse/text_formats.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

using Matrices = std::vector<Csr>;

/// An opener gives the file from its start, since an archive may have to be read twice.
using Opener = std::function<std::unique_ptr<Source>()>;

/// A reader gets the file that holds the matrix, once that file is unpacked.
using Reader = std::function<Matrices(Source&)>;

/// The importer gets prose too, since it can best say why a text is no edge list.
bool is_imported(TextFormat format) {
  return format == TextFormat::table || format == TextFormat::prose;
}

Matrices read_own_text(TextReader& text, TextFormat format, ElementType precision) {
  switch (format) {
    case TextFormat::market:
      return only_matrix(read_matrix_market(text, precision));
    case TextFormat::boeing:
      return only_matrix(read_rutherford_boeing(text, precision));
    case TextFormat::opendwarfs:
      skip_top_comments(text);
      return read_opendwarfs(text, precision);
    case TextFormat::smtx:
      skip_top_comments(text);
      return only_matrix(read_smtx(text));
    case TextFormat::empty:
      text.fail("an empty file", "a matrix");
    default:
      refuse(
          "{}: found binary data, expected Matrix Market, Rutherford-Boeing, OpenDwarfs, .smtx, "
          ".npz, .npy, a MAT-file of version 5 to 7.3 or an edge list",
          text.name());
  }
}

/// Reads anything but an archive. An edge list uses `edges` up. Without them, no importer starts.
Matrices read_unpacked(Source& source, ElementType precision, EdgeOptions* edges) {
  if (is_npy(source)) {
    return only_matrix(dense_from_npy(StoredArray(source), precision));
  }
  if (!is_matlab(source)) {
    TextReader text(source);
    if (const TextFormat format = text_format_of(text); !is_imported(format)) {
      return read_own_text(text, format, precision);
    }
    if (edges != nullptr) {
      return only_matrix(import_edge_list(text, precision, std::exchange(*edges, {})));
    }
  } else if (edges != nullptr) {
    return only_matrix(import_matlab(source, precision));
  }
  refuse_without_importer(source.name());
}

/// SuiteSparse keeps the matrix in NAME/NAME.mtx or NAME/NAME.rb, beside right-hand sides and
/// notes.
bool has_its_folders_name(const fs::path& path) {
  return path.stem() == path.parent_path().filename();
}

/// Lists a few names for a message: "'a', 'b', 'c', 'd' and more".
std::string first_names(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 4;
  std::vector<std::string> shown;
  for (std::size_t index = 0; index < std::min(names.size(), most_shown); ++index) {
    shown.push_back(excerpt(names[index]));
  }
  return fmt::format("{}{}", fmt::join(shown, ", "), names.size() > most_shown ? " and more" : "");
}

/// The members of an archive, from the most to the least likely to hold its matrix.
enum class MemberKind { named_like_its_folder, market, other_matrix, unknown };

MemberKind kind_of_member(const fs::path& path, Source& member) {
  const bool matlab = is_matlab(member);
  const bool npy = is_npy(member);
  TextReader text(member);
  const TextFormat format = text_format_of(text);
  if (has_its_folders_name(path) && (matlab || format == TextFormat::boeing)) {
    return MemberKind::named_like_its_folder;
  }
  if (format == TextFormat::market) {
    return MemberKind::market;
  }
  const bool is_matrix = matlab || npy || format == TextFormat::boeing ||
                         format == TextFormat::smtx || format == TextFormat::table;
  return is_matrix ? MemberKind::other_matrix : MemberKind::unknown;
}

Matrices read_archive(const Opener& open, Source& source, Packing packing, ElementType precision,
                      const Reader& read) {
  std::optional<Matrices> suitesparse;
  NpzMembers arrays;
  std::map<MemberKind, std::vector<std::string>> files;
  std::size_t file_count = 0;
  for (ArchiveReader archive(source, packing); const auto path = archive.next_file();) {
    if (fs::path(*path).filename().string().starts_with('.')) {
      continue;  // macOS adds ._NAME for every file.
    }
    ++file_count;
    if (path->ends_with(".mtx") && has_its_folders_name(*path)) {
      if (suitesparse) {
        refuse("{}: found a second matrix, {}, expected one (unpack it and give the folder)",
               source.name(), excerpt(*path));
      }
      suitesparse = read(*decompressed(archive.open_current()));
    } else if (is_sparse_member(*path)) {
      arrays.insert_or_assign(*path, StoredArray(*archive.open_current()));
      files[MemberKind::unknown].push_back(*path);
    } else {
      files[kind_of_member(*path, *archive.open_current())].push_back(*path);
    }
  }
  source.drain();
  if (suitesparse) {
    return std::move(*suitesparse);
  }
  if (!arrays.empty() && file_count > 1) {
    return only_matrix(sparse_from_npz(source.name(), std::move(arrays), precision));
  }
  const auto candidates = files.empty() ? std::vector<std::string>() : files.begin()->second;
  if (candidates.size() == 1) {
    arrays.clear();
    const auto again = decompressed(open());
    ArchiveReader archive(*again, packing);
    while (const auto path = archive.next_file()) {
      if (*path == candidates.front()) {
        return read(*decompressed(archive.open_current()));
      }
    }
  }
  refuse("{}: found {}, expected NAME/NAME.mtx, a single matrix or a SciPy sparse .npz",
         source.name(),
         candidates.empty() ? "an empty archive" : "the files " + first_names(candidates));
}

Matrices read_any(const Opener& open, ElementType precision, const Reader& read) {
  const auto source = decompressed(open());
  try {
    if (const auto packing = packing_of(*source); packing && holds_files(*packing)) {
      return read_archive(open, *source, *packing, precision, read);
    }
    return read(*source);
  } catch (const std::bad_alloc&) {  // Memory that was free at the check can be gone by now.
    refuse("{}: found a matrix that exhausts the memory, expected one that fits in the free {}",
           source->name(), format_bytes(free_memory_bytes()));
  }
}

}  // namespace

std::vector<Csr> read_matrices(const fs::path& path, ElementType precision,
                               const EdgeOptions& edges) {
  EdgeOptions unused = edges;
  Matrices matrices =
      read_any([&] { return open_file(path); }, precision,
               [&](Source& source) { return read_unpacked(source, precision, &unused); });
  if (unused.undirected || !unused.columns.empty()) {
    note("{} is no edge list, so --columns and --undirected do not apply to it", path.string());
  }
  return matrices;
}

std::vector<Csr> parse_matrices(const std::string& name, std::string_view bytes,
                                ElementType precision) {
  return read_any([&] { return open_bytes(name, bytes); }, precision,
                  [&](Source& source) { return read_unpacked(source, precision, nullptr); });
}

bool needs_importer(const fs::path& path) {
  bool needed = false;
  const auto inspect = [&](Source& source) {
    needed = is_matlab(source);
    if (!needed && !is_npy(source)) {
      TextReader text(source);
      needed = is_imported(text_format_of(text));
    }
    return Matrices();
  };
  try {
    read_any([&] { return open_file(path); }, ElementType::f64, inspect);
  } catch (const Refusal&) {  // Reading the file will give the message.
    return false;
  }
  return needed;
}

}  // namespace clsweep
