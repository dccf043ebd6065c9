// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "csr_gen/generators.hpp"
#include "sparse/read.hpp"

namespace clsweep {

/// The command line's values, each within its own range. --help says what they mean.
struct Flags {
  std::string kind = "opendwarfs";
  std::optional<std::uint64_t> seed;
  std::optional<std::string> out, format, input, values;
  std::optional<std::int32_t> size, rows, cols, nnz, matrices, bandwidth, points, scale, copies;
  std::optional<double> density_ppm, per_row, deviation;
  QuadrantShares shares = graph500_shares;
  EdgeOptions edges;
  bool no_rand = false;
  bool random_values = false;

  /// The long names of the given flags that only some kinds take, such as "--scale".
  std::vector<std::string> kind_specific;
};

inline constexpr double full_density_ppm = 1e6;

/// Returns the flags, or nothing once --help or --version is answered. An unknown flag, a value out
/// of range and flags that exclude each other are refused.
std::optional<Flags> parse_command_line(int argc, const char* const* argv);

}  // namespace clsweep
