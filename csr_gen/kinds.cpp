// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/kinds.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "csr_gen/generators.hpp"
#include "csr_gen/rows.hpp"
#include "sparse/read.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr double full_density_ppm = 1e6;

template <typename T>
T required(std::optional<T> value, std::string_view kind, std::string_view what) {
  if (!value) {
    refuse("--kind {} needs {}", kind, what);
  }
  return *std::move(value);
}

std::optional<std::int32_t> count_from(Flags& flags, std::string_view name, std::int32_t lowest,
                                       std::int32_t highest = max_index) {
  const auto count = flags.integer(name, lowest, highest);
  return count ? std::optional(static_cast<std::int32_t>(*count)) : std::nullopt;
}

/// Rows and columns. -n stands in for the one that is missing, or for both.
std::pair<std::optional<std::int32_t>, std::optional<std::int32_t>> shape_from(Flags& flags) {
  const auto size = count_from(flags, "size", 1);
  const auto rows = count_from(flags, "rows", 1);
  const auto cols = count_from(flags, "cols", 1);
  if (size && rows && cols) {
    refuse("give either -n/--size or --rows and --cols, not all three");
  }
  return {rows ? rows : size, cols ? cols : size};
}

Recipe opendwarfs_recipe(Flags& flags) {
  const auto shape = shape_from(flags);
  const std::int32_t rows = shape.first.value_or(512);
  const std::int32_t cols = shape.second.value_or(512);
  const double density_ppm = flags.number("density", 0, full_density_ppm).value_or(5000);
  const double deviation = flags.number("normalized-stddev", 0, 1e6).value_or(0.01);
  const std::int32_t count = count_from(flags, "matrices", 1).value_or(1);
  const std::string size = rows == cols ? std::to_string(rows) : fmt::format("{}x{}", rows, cols);
  return {.make =
              [=](std::int32_t, std::uint64_t seed) {
                return opendwarfs_matrix(rows, cols, density_ppm, deviation, seed);
              },
          .count = count,
          .default_name = fmt::format("csrmatrix_R{}_N{}_D{}_S{:02}", count, size, density_ppm,
                                      std::lround(deviation * 100))};
}

Recipe uniform_recipe(Flags& flags, std::string_view kind) {
  const auto shape = shape_from(flags);
  const std::int32_t rows = required(shape.first, kind, "-n, or --rows and --cols");
  const std::int32_t cols = required(shape.second, kind, "-n, or --rows and --cols");
  flags.require_at_most_one({"per-row", "nnz", "density"});
  std::int64_t nnz = 0;
  if (const auto per_row = flags.number("per-row", 0, cols)) {
    nnz = std::llround(*per_row * rows);
  } else if (const auto density_ppm = flags.number("density", 0, full_density_ppm)) {
    nnz = std::llround(*density_ppm * rows * cols / full_density_ppm);
  } else {
    nnz = required(count_from(flags, "nnz", 0), kind, "--per-row, --nnz or -d");
  }
  return {[=](std::int32_t, std::uint64_t seed) { return uniform_matrix(rows, cols, nnz, seed); }};
}

Recipe banded_recipe(Flags& flags) {
  const std::int32_t size = required(count_from(flags, "size", 1), "banded", "-n");
  const std::int32_t bandwidth =
      required(count_from(flags, "bandwidth", 0), "banded", "--bandwidth");
  return {[=](std::int32_t, std::uint64_t seed) { return banded_matrix(size, bandwidth, seed); }};
}

Recipe stencil_recipe(Flags& flags, int dimensions, std::string_view star_points,
                      std::string_view box_points) {
  const std::string kind = fmt::format("stencil{}d", dimensions);
  const std::int32_t side = required(count_from(flags, "size", 1), kind, "-n, the grid's side");
  const std::string points = flags.text("points").value_or(std::string(star_points));
  if (points != star_points && points != box_points) {
    refuse("--points: found '{}', expected {} or {} for {}", points, star_points, box_points, kind);
  }
  const Stencil stencil = points == star_points ? Stencil::star : Stencil::box;
  return {[=](std::int32_t, std::uint64_t seed) {
    return stencil_matrix(dimensions, side, stencil, seed);
  }};
}

QuadrantShares parse_shares(std::string_view text) {
  QuadrantShares shares{};
  std::string_view rest = text;
  for (double& share : shares) {
    const std::size_t end = &share == &shares.back() ? rest.size() : rest.find(',');
    const auto value = parse_decimal(rest.substr(0, end));
    if (!value || end == std::string_view::npos) {
      refuse("--shares: found '{}', expected four numbers such as 0.57,0.19,0.19,0.05", text);
    }
    share = *value;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return shares;
}

Recipe rmat_recipe(Flags& flags) {
  const int scale = required(count_from(flags, "scale", 0, max_rmat_scale), "rmat", "--scale");
  const double per_row = flags.number("per-row", 0, max_index).value_or(16);
  const std::int64_t draws = std::llround(per_row * (1 << scale));
  const auto text = flags.text("shares");
  const QuadrantShares shares = text ? parse_shares(*text) : graph500_shares;
  return {
      [=](std::int32_t, std::uint64_t seed) { return rmat_matrix(scale, draws, shares, seed); }};
}

Recipe repeat_recipe(Flags& flags) {
  const std::string input = required(flags.text("input"), "repeat", "--input");
  flags.require_at_most_one({"copies", "nnz"});
  const std::int32_t copies = count_from(flags, "copies", 1).value_or(1);
  const auto nnz_limit = count_from(flags, "nnz", 0);
  const bool random_values = flags.has("random-values");
  flags.require_all_used("--kind repeat");  // Before the slow part.

  const auto blocks = std::make_shared<const std::vector<Csr>>(read_matrices(input));
  const auto make = [=](std::int32_t index, std::uint64_t seed) {
    const Csr& block = (*blocks)[index];
    const bool fills_limit = nnz_limit && block.nnz() > 0;
    Csr matrix =
        repeated_matrix(block, fills_limit ? std::max(*nnz_limit / block.nnz(), 1) : copies);
    if (random_values) {
      draw_values(matrix, seed);
    }
    return matrix;
  };
  return {
      .make = make, .count = static_cast<std::int32_t>(blocks->size()), .is_random = random_values};
}

Recipe unchecked_recipe_for(std::string_view kind, Flags& flags) {
  if (kind == "opendwarfs") {
    return opendwarfs_recipe(flags);
  }
  if (kind == "uniform" || kind == "rectangular") {
    return uniform_recipe(flags, kind);
  }
  if (kind == "banded") {
    return banded_recipe(flags);
  }
  if (kind == "stencil2d") {
    return stencil_recipe(flags, 2, "5", "9");
  }
  if (kind == "stencil3d") {
    return stencil_recipe(flags, 3, "7", "27");
  }
  if (kind == "rmat") {
    return rmat_recipe(flags);
  }
  if (kind == "repeat") {
    return repeat_recipe(flags);
  }
  refuse(
      "--kind: found '{}', expected opendwarfs, uniform, rectangular, banded, stencil2d, "
      "stencil3d, rmat or repeat",
      kind);
}

}  // namespace

Recipe recipe_for(std::string_view kind, Flags& flags) {
  Recipe recipe = unchecked_recipe_for(kind, flags);
  flags.require_all_used(fmt::format("--kind {}", kind));
  return recipe;
}

}  // namespace clsweep
