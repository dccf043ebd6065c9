// SPDX-License-Identifier: LGPL-2.1-only
#include <csignal>
#include <cstdio>
#include <memory>
#include <new>
#include <random>
#include <system_error>

#include "csr_gen/command_line.hpp"
#include "csr_gen/kinds.hpp"
#include "csr_gen/rows.hpp"
#include "sparse/write.hpp"
#include "support/error.hpp"
#include "support/outputs.hpp"

namespace clsweep {
namespace {

constexpr std::uint64_t opendwarfs_fixed_seed = 10000;

std::uint64_t seed_from(const Flags& flags) {
  if (flags.seed) {
    return *flags.seed;
  }
  return flags.no_rand ? opendwarfs_fixed_seed : std::random_device()();
}

/// Counting up from the seed would make the files of neighbouring seeds share matrices.
std::uint64_t seed_of_matrix(std::uint64_t seed, std::int32_t index) {
  return index == 0 ? seed : random_for(seed, Draw::matrix, index).next();
}

/// A path that cannot be opened is bad usage, unlike a disk that fills up later.
std::unique_ptr<MatrixWriter> open_output(const fs::path& path, FileFormat format,
                                          std::int32_t count) {
  try {
    return std::make_unique<MatrixWriter>(path, format, count);
  } catch (const std::system_error& error) {
    refuse("cannot write {}: {}", path.string(), error.code().message());
  }
}

void generate(const Flags& flags) {
  const std::uint64_t seed = seed_from(flags);
  const auto& out = flags.out;
  const auto& format_name = flags.format;
  const Recipe recipe = recipe_for(flags);

  const bool adds_ending = format_name && format_name != "csr";
  const fs::path path = out.value_or(recipe.default_name + (adds_ending ? "." + *format_name : ""));
  if ((!out && recipe.default_name.empty()) || !path.has_filename()) {
    refuse("--kind {} needs --out with the name of a file", flags.kind);
  }
  const FileFormat format = format_name ? format_named(*format_name, path) : format_of(path);
  require_room(format, recipe.count);
  require_replaceable(path, matrix_kind);

  std::unique_ptr<MatrixWriter> writer;
  std::string summary;
  for (std::int32_t index = 0; index < recipe.count; ++index) {
    Csr matrix = recipe.make(index, seed_of_matrix(seed, index));
    if (flags.values) {
      set_values(matrix, *flags.values, seed_of_matrix(seed, index));
    }
    if (index == 0) {
      // The file is opened only now, so that a refused size leaves no folder behind.
      writer = open_output(path, format, recipe.count);
      summary = fmt::format("{} x {}, {} entries", matrix.rows, matrix.cols, matrix.nnz());
    }
    writer->write(matrix);
  }
  writer->commit();
  note("{}: {}{}{}", path.string(),
       recipe.count > 1 ? fmt::format("{} matrices, the first ", recipe.count) : "", summary,
       (flags.values ? flags.values != "ones" : recipe.is_random) ? fmt::format(", --seed {}", seed)
                                                                  : "");
}

int report(const char* message, int status) {
  std::fprintf(stderr, "csr_gen: %s\n", message);
  return status;
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) {
  // Without the signal, a write past `ulimit -f` fails with an error and the partial file goes.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    if (auto flags = clsweep::parse_command_line(argc, argv)) {
      clsweep::generate(*flags);
    }
    return 0;
  } catch (const clsweep::Refusal& refusal) {
    return clsweep::report(refusal.what(), 2);
  } catch (const std::bad_alloc&) {
    return clsweep::report("the matrix needs more memory than is free", 2);
  } catch (const std::exception& error) {
    return clsweep::report(error.what(), 1);
  }
}
