// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/kinds.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <utility>

#include "csr_gen/generators.hpp"
#include "csr_gen/rows.hpp"
#include "sparse/read.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

template <typename T>
T required(std::optional<T> value, const Flags& flags, std::string_view what) {
  if (!value) {
    refuse("--kind {} needs {}", flags.kind, what);
  }
  return *std::move(value);
}

void allow_only(const Flags& flags, std::initializer_list<std::string_view> allowed) {
  for (const std::string& name : flags.kind_specific) {
    if (std::find(allowed.begin(), allowed.end(), name) == allowed.end()) {
      refuse("{} has no meaning for --kind {}", name, flags.kind);
    }
  }
}

/// Returns the rows and the columns. -n stands in for either count that is missing.
std::pair<std::optional<std::int32_t>, std::optional<std::int32_t>> shape_from(const Flags& flags) {
  if (flags.size && flags.rows && flags.cols) {
    refuse("give either -n/--size or --rows and --cols, not all three");
  }
  return {flags.rows ? flags.rows : flags.size, flags.cols ? flags.cols : flags.size};
}

Recipe opendwarfs_recipe(const Flags& flags) {
  allow_only(flags,
             {"--size", "--rows", "--cols", "--density", "--normalized-stddev", "--matrices"});
  const auto shape = shape_from(flags);
  const std::int32_t rows = shape.first.value_or(512);
  const std::int32_t cols = shape.second.value_or(512);
  const double density_ppm = flags.density_ppm.value_or(5000);
  const double deviation = flags.deviation.value_or(0.01);
  const std::int32_t count = flags.matrices.value_or(1);
  const std::string size = rows == cols ? std::to_string(rows) : fmt::format("{}x{}", rows, cols);
  return {.make =
              [=](std::int32_t, std::uint64_t seed) {
                return opendwarfs_matrix(rows, cols, density_ppm, deviation, seed);
              },
          .count = count,
          .default_name = fmt::format("csrmatrix_R{}_N{}_D{}_S{:02}", count, size, density_ppm,
                                      std::lround(deviation * 100))};
}

Recipe uniform_recipe(const Flags& flags) {
  allow_only(flags, {"--size", "--rows", "--cols", "--density", "--per-row", "--nnz"});
  const auto shape = shape_from(flags);
  const std::int32_t rows = required(shape.first, flags, "-n, or --rows and --cols");
  const std::int32_t cols = required(shape.second, flags, "-n, or --rows and --cols");
  std::int64_t nnz = 0;
  if (flags.per_row) {
    if (*flags.per_row > cols) {
      refuse("--per-row: found '{}', expected a number from 0 to {}", *flags.per_row, cols);
    }
    nnz = std::llround(*flags.per_row * rows);
  } else if (flags.density_ppm) {
    nnz = std::llround(*flags.density_ppm * rows * cols / full_density_ppm);
  } else {
    nnz = required(flags.nnz, flags, "--per-row, --nnz or -d");
  }
  return {[=](std::int32_t, std::uint64_t seed) { return uniform_matrix(rows, cols, nnz, seed); }};
}

Recipe banded_recipe(const Flags& flags) {
  allow_only(flags, {"--size", "--bandwidth"});
  const std::int32_t size = required(flags.size, flags, "-n");
  const std::int32_t bandwidth = required(flags.bandwidth, flags, "--bandwidth");
  return {[=](std::int32_t, std::uint64_t seed) { return banded_matrix(size, bandwidth, seed); }};
}

template <int dimensions, int star_points, int box_points>
Recipe stencil_recipe(const Flags& flags) {
  allow_only(flags, {"--size", "--points"});
  const std::int32_t side = required(flags.size, flags, "-n, the grid's side");
  const int points = flags.points.value_or(star_points);
  if (points != star_points && points != box_points) {
    refuse("--points: found '{}', expected {} or {} for {}", points, star_points, box_points,
           flags.kind);
  }
  const Stencil stencil = points == star_points ? Stencil::star : Stencil::box;
  return {[=](std::int32_t, std::uint64_t seed) {
    return stencil_matrix(dimensions, side, stencil, seed);
  }};
}

Recipe rmat_recipe(const Flags& flags) {
  allow_only(flags, {"--scale", "--per-row", "--shares"});
  const int scale = required(flags.scale, flags, "--scale");
  const std::int64_t draws = std::llround(flags.per_row.value_or(16) * (1 << scale));
  const QuadrantShares shares = flags.shares;
  return {
      [=](std::int32_t, std::uint64_t seed) { return rmat_matrix(scale, draws, shares, seed); }};
}

Recipe repeat_recipe(const Flags& flags) {
  allow_only(flags,
             {"--input", "--copies", "--nnz", "--random-values", "--columns", "--undirected"});
  const std::string input = required(flags.input, flags, "--input");
  const auto blocks =
      std::make_shared<const std::vector<Csr>>(read_matrices(input, ElementType::f64, flags.edges));
  const auto make = [=](std::int32_t index, std::uint64_t seed) {
    const Csr& block = (*blocks)[index];
    const bool fills_limit = flags.nnz && block.nnz() > 0;
    Csr matrix = repeated_matrix(
        block, fills_limit ? std::max(*flags.nnz / block.nnz(), 1) : flags.copies.value_or(1));
    if (flags.random_values) {
      draw_values(matrix, seed);
    }
    return matrix;
  };
  return {.make = make,
          .count = static_cast<std::int32_t>(blocks->size()),
          .is_random = flags.random_values};
}

}  // namespace

Recipe recipe_for(const Flags& flags) {
  const std::map<std::string_view, Recipe (*)(const Flags&)> recipes{
      {"opendwarfs", opendwarfs_recipe},
      {"uniform", uniform_recipe},
      {"rectangular", uniform_recipe},
      {"banded", banded_recipe},
      {"stencil2d", stencil_recipe<2, 5, 9>},
      {"stencil3d", stencil_recipe<3, 7, 27>},
      {"rmat", rmat_recipe},
      {"repeat", repeat_recipe}};
  if (!recipes.contains(flags.kind)) {
    refuse("--kind: found '{}', expected one of {}", flags.kind, list_keys(recipes));
  }
  return recipes.at(flags.kind)(flags);
}

}  // namespace clsweep
