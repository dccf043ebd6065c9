// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/foreign_formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sparse/words.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

using namespace std::string_view_literals;

struct Sign {
  std::string_view start;
  ForeignFormat format;
};

constexpr std::string_view unpack = "unpack it";
constexpr std::string_view save_v7 = "load it in MATLAB or Octave and save it with -v7";
constexpr std::string_view via_scipy = "load it in Python and write it with scipy.sparse.save_npz";
constexpr std::string_view via_networkx =
    "load it with NetworkX, and write to_scipy_sparse_array(graph) with scipy.sparse.save_npz";
constexpr std::string_view as_table =
    "export it as CSV with a source, a target and a weight a line";
constexpr ForeignFormat pickle{"a Python pickle", via_scipy};
constexpr ForeignFormat web_page{"a web page", "download the file that it links to"};
constexpr ForeignFormat spreadsheet{"a spreadsheet", as_table};
constexpr ForeignFormat dimacs{
    "a DIMACS graph", R"(keep its edges: awk '$1 == "a" || $1 == "e" {print $2, $3, $4}')"};

constexpr std::array binary_signs{
    Sign{"\x89HDF\r\n",
         {"an HDF5 file", "read it with h5py and write it with scipy.sparse.save_npz"}},
    Sign{
        "\0\x12\x7b\x50"sv,
        {"a PETSc binary matrix", "read it with PetscBinaryIO and write it with scipy.io.mmwrite"}},
    Sign{"MATLAB ", {"a MAT-file with a damaged header", "copy it again, as a binary file"}},
    Sign{"Octave-1-", {"Octave's binary format", save_v7}},
    Sign{"7z\xbc\xaf", {"a 7-Zip archive", unpack}},
    Sign{"Rar!\x1a", {"a RAR archive", unpack}},
    Sign{"\x04\x22\x4d\x18", {"an LZ4 stream", "unpack it with unlz4"}},
    Sign{"\x1f\x9d", {"a .Z file", "unpack it with gunzip"}},
    Sign{"\x80\x02", pickle},
    Sign{"\x80\x03", pickle},
    Sign{"\x80\x04", pickle},
    Sign{"\x80\x05", pickle},
    Sign{"PAR1", {"a Parquet table", as_table}},
    Sign{"\xd0\xcf\x11\xe0", spreadsheet},
    Sign{"X\n\0\0\0"sv, {"R's RDS format", "write it with Matrix::writeMM"}},
    Sign{"RDX", {"an R workspace", "write the matrix with Matrix::writeMM"}},
    Sign{"%PDF-", {"a PDF document", "give the matrix's own file"}},
    Sign{"\x89PNG",
         {"a picture", "give the matrix's own file, or save the pixels with numpy.save"}},
};

/// In lower case. They may start any of the first lines.
constexpr std::array text_signs{
    Sign{"<!doctype html", web_page},
    Sign{"<html", web_page},
    Sign{"version https://git-lfs", {"a Git LFS pointer", "fetch the file with git lfs pull"}},
    Sign{"# created by octave", {"Octave's text format", save_v7}},
    Sign{"<graphml", {"a GraphML graph", via_networkx}},
    Sign{"<gexf", {"a GEXF graph", via_networkx}},
    Sign{"*vertices", {"a Pajek graph", via_networkx}},
    Sign{"graph [", {"a GML graph", via_networkx}},
    Sign{"digraph ", {"a Graphviz graph", via_networkx}},
    Sign{"p sp ", dimacs},
    Sign{"p edge ", dimacs},
    Sign{"{", {"JSON", via_scipy}},
    Sign{"[", {"JSON or a printed array", "load it in Python and write it with numpy.save"}},
    Sign{"% sym ", {"a KONECT edge list", "put '# Undirected graph' in place of its % lines"}},
    Sign{"% asym ", {"a KONECT edge list", "remove its % lines"}},
    Sign{"% bip ", {"a bipartite KONECT edge list", "remove its % lines"}},
};

/// Version 4 has no signature. It starts with a type below 5000 and four more 32-bit numbers: rows,
/// columns, a flag for complex values, and the length of a name.
bool starts_like_matlab_4(std::string_view start) {
  const auto small = [&](std::size_t field, bool little_endian) {
    return start.substr(4 * field + (little_endian ? 2 : 0), 2) == "\0\0"sv;
  };
  const auto fits_order = [&](bool little_endian) {
    return small(0, little_endian) && small(3, little_endian) && small(4, little_endian) &&
           start[little_endian ? 16 : 19] != 0 && start[little_endian ? 12 : 15] <= 1;
  };
  return start.size() > 20 && start[20] >= 'A' && start[20] <= 'z' &&
         (fits_order(true) || fits_order(false));
}

Words numbers_in(std::string_view line) {
  const Words words = words_of(line, ",; \t");
  return all_numbers(words) ? words : Words();
}

/// The lines without comments, and without the last, which the head may have cut.
Words sample_of(std::string_view head) {
  constexpr std::size_t most = 20;
  Words lines = filled_lines_of(head.substr(0, head.rfind('\n')));
  std::erase_if(lines, [](std::string_view line) { return line.find_first_of("#%") == 0; });
  lines.resize(std::min(lines.size(), most));
  return lines;
}

}  // namespace

std::string ForeignFormat::found() const {
  return fmt::format("what looks like {}", name);
}

std::optional<ForeignFormat> foreign_binary(std::string_view start) {
  for (const Sign& sign : binary_signs) {
    if (start.starts_with(sign.start)) {
      return sign.format;
    }
  }
  if (starts_like_matlab_4(start)) {
    return ForeignFormat{"a MAT-file of version 4", save_v7};
  }
  return std::nullopt;
}

std::optional<ForeignFormat> foreign_text(std::string_view head) {
  constexpr std::size_t enough = 2048;
  const std::string lowered = lower_case(std::string(head.substr(0, enough)));
  for (const std::string_view line : filled_lines_of(lowered)) {
    for (const Sign& sign : text_signs) {
      if (line.starts_with(sign.start)) {
        return sign.format;
      }
    }
  }
  const Words lines = sample_of(head);
  const Words words = lines.empty() ? Words() : words_of(lines[0]);
  if (words.size() > 1 && all_numbers({words[0]}) && words_of(words[1], ":").size() == 2 &&
      all_numbers(words_of(words[1], ":"))) {
    return ForeignFormat{"LIBSVM's format",
                         "read it with sklearn.datasets.load_svmlight_file and write the matrix "
                         "with scipy.sparse.save_npz"};
  }
  return std::nullopt;
}

std::optional<ForeignFormat> foreign_archive(const std::vector<std::string>& files) {
  for (const std::string_view file : files) {
    if (file.ends_with("/data.pkl")) {
      return ForeignFormat{"a PyTorch file", "write tensor.numpy() with numpy.save"};
    }
    if (file == "xl/workbook.xml" || file == "content.xml") {
      return spreadsheet;
    }
  }
  if (files.size() > 1 && std::all_of(files.begin(), files.end(),
                                      [](const auto& file) { return file.ends_with(".npy"); })) {
    return ForeignFormat{"several arrays from numpy.savez", "write one with numpy.save"};
  }
  return std::nullopt;
}

std::optional<ForeignFormat> foreign_numbers(std::string_view head) {
  const Words lines = sample_of(head);
  std::vector<std::size_t> counts;
  for (const std::string_view line : lines) {
    counts.push_back(numbers_in(line).size());
  }
  // The first line may name the columns, or give sizes.
  if (counts.size() < 2 || std::find(counts.begin() + 1, counts.end(), 0) != counts.end()) {
    return std::nullopt;
  }
  const bool even = std::equal(counts.begin() + 2, counts.end(), counts.begin() + 1);
  const bool market_comment = trimmed(head).starts_with('%') && counts[0] == 3;
  if (even && !market_comment && (counts[0] == counts[1] || counts[0] == 0)) {
    return ForeignFormat{"a plain table of numbers",
                         "for a full matrix or a vector, read it with numpy.loadtxt and write it "
                         "with numpy.save"};
  }
  if (even && counts[0] >= 2 && counts[0] <= 3) {
    return ForeignFormat{
        "Matrix Market without its banner",
        "start it with a line such as '%%MatrixMarket matrix coordinate real general'"};
  }
  if (!even && counts[0] == 2) {
    return ForeignFormat{"a METIS graph or another adjacency list",
                         "write each edge on a line of its own"};
  }
  return std::nullopt;
}

}  // namespace clsweep
