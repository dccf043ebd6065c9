// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/command_line.hpp"

#include <CLI/CLI.hpp>

#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr const char* footer = R"(Kinds and their flags:
  opendwarfs  normal row lengths, uniform columns   [-n | --rows --cols] [-d] [-s] [-r]
  uniform     even row lengths, uniform columns     -n | --rows --cols; --per-row | --nnz | -d
              (also called rectangular)
  banded      every cell near the diagonal          -n --bandwidth
  stencil2d   neighbours in an n x n grid           -n [--points 5|9]
  stencil3d   neighbours in an n x n x n grid       -n [--points 7|27]
  rmat        a graph with power-law degrees        --scale [--per-row] [--shares]
  repeat      a matrix along a block diagonal       --input [--copies | --nnz] [--random-values]

Examples:
  csr_gen -n 512 -d 5000 -R
  csr_gen --kind uniform --rows 1000 --cols 300 --per-row 8 --seed 1 --out tall.mtx
  csr_gen --kind stencil3d -n 30 --points 27 --seed 1 --out stencil.npz
  csr_gen --kind rmat --scale 12 --seed 1 --out graph.mtx.gz
  csr_gen --kind repeat --input graph.mtx.gz --nnz 1e6 --out large.npz
  csr_gen --kind repeat --input tall.mtx --copies 1 --out tall.npz

Exit status: 0 when the file is written, 1 when writing fails, 2 when the request is refused.)";

/// Values stay text here, since CLI11 would read 010 as octal and wrap -1 around.
void declare_flags(CLI::App& app) {
  std::string group = "Options";
  const auto value = [&](const char* names, const char* placeholder, const char* help) {
    app.add_option(names)->description(help)->type_name(placeholder)->group(group);
  };
  const auto toggle = [&](const char* names, const char* help) {
    app.add_flag(names)->description(help)->disable_flag_override()->group(group);
  };
  value("--kind", "KIND", "One of the kinds below (default: opendwarfs)");
  value("--seed", "S", "Same seed, same file (default: a new seed, which is printed)");
  toggle("-R,--no-rand", "Use the fixed seed 10000");
  value("-f,-o,--out,--csr-file", "FILE",
        "Ending in .mtx, .mtx.gz or .npz; other names get OpenDwarfs CSR text");
  value("--format", "FORMAT", "csr, csr.gz, mtx, mtx.gz or npz (default: by the file's ending)");

  group = "Size";
  value("-n,--size", "N", "Rows and columns, or a grid's side (opendwarfs: 512)");
  value("--rows", "N", "Rows (default: -n)");
  value("--cols", "N", "Columns (default: -n)");
  value("-d,--density", "PPM", "Entries per million cells (opendwarfs: 5000)");
  value("--per-row", "X", "Mean entries in a row (rmat: 16, before duplicates merge)");
  value("--nnz", "N", "Entries in all; for repeat, as many copies as fit in N");

  group = "Structure";
  value("-s,--normalized-stddev", "X", "Deviation of the row length over its mean (default: 0.01)");
  value("-r,--matrices", "N", "Matrices in the file (default: 1)");
  value("--bandwidth", "N", "Diagonals on each side of the main one");
  value("--points", "N", "Points of the stencil (default: 5 in 2-D, 7 in 3-D)");
  value("--scale", "N", "2^N rows and columns");
  value("--shares", "A,B,C,D", "Chances of the quadrants (default: 0.57,0.19,0.19,0.05)");
  value("--input", "FILE", "The matrix to repeat, in any format that clsweep reads");
  value("--copies", "N", "Copies along the diagonal (default: 1, which converts the file)");
  toggle("--random-values", "Draw new values instead of keeping the input's");
}

}  // namespace

std::optional<Flags> parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Generates a sparse matrix, with values uniform in (-1, 1].", "csr_gen");
  app.set_version_flag("--version", "csr_gen " CLSWEEP_VERSION);
  app.footer(footer);
  declare_flags(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse("{}; see csr_gen --help", error.what());
  }

  Flags flags;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0) {
      const std::string& name = option->get_lnames().front();
      const auto& letters = option->get_snames();
      flags.add(name, letters.empty() ? "--" + name : fmt::format("-{}/--{}", letters[0], name),
                option->results().front());
    }
  }
  return flags;
}

}  // namespace clsweep
