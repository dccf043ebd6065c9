// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/command_line.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "csr_gen/rows.hpp"
#include "support/arithmetic.hpp"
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
              (for an edge list also [--columns] [--undirected])

Examples:
  csr_gen -n 512 -d 5000 -R
  csr_gen --kind uniform --rows 1000 --cols 300 --per-row 8 --seed 1 --out tall.mtx
  csr_gen --kind stencil3d -n 30 --points 27 --seed 1 --out stencil.npz
  csr_gen --kind rmat --scale 12 --seed 1 --out graph.mtx.gz
  csr_gen --kind repeat --input graph.mtx.gz --nnz 1e6 --out large.npz
  csr_gen --kind repeat --input tall.mtx --copies 1 --out tall.npz

Exit status: 0 when the file is written, 1 when writing fails, 2 when the request is refused.)";

template <typename T>
std::optional<T> parse_decimal(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_valid = error == std::errc() && end == text.data() + text.size();
  return is_valid && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

/// This validator also takes 16e6. It rewrites the text, since CLI11 would read 010 as octal and
/// wrap -1 around.
CLI::Validator whole(std::uint64_t lowest, std::uint64_t highest = max_index) {
  const auto rewrite = [=](std::string& text) {
    auto value = parse_decimal<std::uint64_t>(text);
    const double real = parse_decimal<double>(text).value_or(-1);
    if (!value && real >= 0 && real < 0x1p53 && real == std::floor(real)) {
      value = static_cast<std::uint64_t>(real);
    }
    if (!value || *value < lowest || *value > highest) {
      return fmt::format("found '{}', expected a whole number from {} to {}", text, lowest,
                         highest);
    }
    text = std::to_string(*value);
    return std::string();
  };
  return {rewrite, ""};
}

/// This validator rewrites the text in hexadecimal, since CLI11 would round a decimal twice.
CLI::Validator up_to(double highest) {
  const auto rewrite = [=](std::string& text) {
    const double value = parse_decimal<double>(text).value_or(-1);
    if (value < 0 || value > highest) {
      return fmt::format("found '{}', expected a number from 0 to {}", text, highest);
    }
    text = fmt::format("{:a}", value);
    return std::string();
  };
  return {rewrite, ""};
}

/// CLI11 would treat an empty value as a flag that was not given.
std::string not_empty(const std::string& text) {
  return text.empty() ? "found '', expected a name" : "";
}

QuadrantShares parse_shares(std::string_view text) {
  QuadrantShares shares{};
  std::string_view rest = text;
  for (double& share : shares) {
    const std::size_t end = &share == &shares.back() ? rest.size() : rest.find(',');
    const auto value = parse_decimal<double>(rest.substr(0, end));
    if (!value || end == std::string_view::npos) {
      refuse("--shares: found '{}', expected four numbers such as 0.57,0.19,0.19,0.05", text);
    }
    share = *value;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return shares;
}

void declare_flags(CLI::App& app, Flags& flags) {
  const auto value = [&](const char* names, const char* placeholder, auto& target,
                         const CLI::Validator& validator, const char* help) {
    return app.add_option(names, target, help)->type_name(placeholder)->transform(validator);
  };
  const auto toggle = [&](const char* names, bool& target, const char* help) {
    return app.add_flag(names, target, help)->disable_flag_override();
  };
  const CLI::Validator name(not_empty, "");
  value("--kind", "KIND", flags.kind, name, "One of the kinds below (default: opendwarfs)");
  value("--seed", "S", flags.seed, whole(0, UINT64_MAX),
        "Same seed, same file (default: a new seed, which is printed)");
  toggle("-R,--no-rand", flags.no_rand, "Use the fixed seed 10000")->excludes("--seed");
  value("-f,-o,--out,--csr-file", "FILE", flags.out, name,
        "Ending in .mtx, .mtx.gz or .npz; other names get OpenDwarfs CSR text");
  value("--format", "FORMAT", flags.format, name,
        "csr, csr.gz, mtx, mtx.gz or npz (default: by the file's ending)");
  value("--values", "KIND", flags.values, CLI::IsMember(kinds_of_values),
        "In place of random values: ones, constant along each diagonal, or symmetric");

  app.option_defaults()->group("Size");
  value("-n,--size", "N", flags.size, whole(1),
        "Rows and columns, or a grid's side (opendwarfs: 512)");
  value("--rows", "N", flags.rows, whole(1), "Rows (default: -n)");
  value("--cols", "N", flags.cols, whole(1), "Columns (default: -n)");
  value("-d,--density", "PPM", flags.density_ppm, up_to(full_density_ppm),
        "Entries per million cells (opendwarfs: 5000)");
  value("--per-row", "X", flags.per_row, up_to(max_index),
        "Mean entries in a row (rmat: 16, before duplicates merge)")
      ->excludes("-d");
  value("--nnz", "N", flags.nnz, whole(0), "Entries in all; for repeat, as many copies as fit in N")
      ->excludes("-d", "--per-row");

  app.option_defaults()->group("Structure");
  value("-s,--normalized-stddev", "X", flags.deviation, up_to(1e6),
        "Deviation of the row length over its mean (default: 0.01)");
  value("-r,--matrices", "N", flags.matrices, whole(1), "Matrices in the file (default: 1)");
  value("--bandwidth", "N", flags.bandwidth, whole(0), "Diagonals on each side of the main one");
  value("--points", "N", flags.points, whole(0),
        "Points of the stencil (default: 5 in 2-D, 7 in 3-D)");
  value("--scale", "N", flags.scale, whole(0, max_rmat_scale), "2^N rows and columns");
  app.add_option("--shares")
      ->description("Chances of the quadrants (default: 0.57,0.19,0.19,0.05)")
      ->type_name("A,B,C,D");
  value("--input", "FILE", flags.input, name,
        "The matrix to repeat, in any format that clsweep reads");
  value("--columns", "SOURCE,TARGET[,WEIGHT]", flags.edges.columns, name,
        "An edge list's columns, by name or by position from 1");
  toggle("--undirected", flags.edges.undirected, "Count an edge list's edges in both directions");
  value("--copies", "N", flags.copies, whole(1),
        "Copies along the diagonal (default: 1, which converts the file)")
      ->excludes("--nnz");
  toggle("--random-values", flags.random_values, "Draw new values instead of keeping the input's")
      ->excludes("--values");
}

}  // namespace

std::optional<Flags> parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Generates a sparse matrix, with values uniform in (-1, 1].", "csr_gen");
  app.set_version_flag("--version", "csr_gen " CLSWEEP_VERSION);
  app.footer(footer);
  Flags flags;
  declare_flags(app, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (app.count("--help") == 0) {
      refuse("{}; see csr_gen --help", error.what());
    }
    app.exit(CLI::CallForHelp());  // CLI11 checks the values before it looks for --help.
    return std::nullopt;
  }
  if (app.count("--shares") > 0) {
    flags.shares = parse_shares(app["--shares"]->results().front());
  }
  for (const CLI::Option* option : app.parse_order()) {
    if (option->get_group() != "Options") {
      flags.kind_specific.push_back(option->get_name());
    }
  }
  return flags;
}

}  // namespace clsweep
