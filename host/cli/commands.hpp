// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "cli/chosen_designs.hpp"
#include "sweep/sweep.hpp"

namespace clsweep {

struct OutputOptions {
  std::string format = "csv";
  int json_descriptor = -1;  ///< A program that drives the host gets every record here.
  fs::path mirrored;         ///< See Mirror.
};

/// Prints without a buffer, so that a reader gets each record at once and a full disk shows early.
void print(std::string_view text, int descriptor = STDOUT_FILENO);

/// Prints one line of JSON, unless the descriptor is negative.
void print_json(const Json& value, int descriptor = STDOUT_FILENO);

ExitStatus devices_command(const std::string& choice, const std::string& target,
                           const OutputOptions& output);
ExitStatus designs_command(const DesignOptions& designs);
ExitStatus compile_command(const DesignOptions& designs, const Settings& settings);
ExitStatus run_command(const DesignOptions& designs, const SweepOptions& options,
                       const OutputOptions& output);
/// Prints a line of JSON for each pair of designs.
ExitStatus retime_command(const DesignOptions& designs, const SweepOptions& options,
                          const std::string& case_hash);

/// `design_folder` may be empty.
ExitStatus sol_command(const std::string& operation, const std::string& precision,
                       const fs::path& design_folder, const SweepOptions& options);
/// Prints each input's dimensions and features, without making its case.
ExitStatus features_command(const std::string& operation, const std::string& precision,
                            const ProblemOptions& options);
/// Prints each case's name, folder, dimensions and index tables, for designs to specialize on.
ExitStatus structure_command(const std::string& operation, const std::string& precision,
                             const ProblemOptions& options);
/// Runs a case's reference design now, for a board that cannot build it.
ExitStatus answer_command(const fs::path& folder, const Settings& settings);
/// Writes the arrays that a design reads on one input, and prints the dimensions.
ExitStatus layout_command(const fs::path& folder, const SweepOptions& options);
/// Without sources, a merge brings results.csv up to date with what was synthesized.
ExitStatus merge_command(const std::vector<std::string>& sources, const fs::path& out);
/// Prints the columns of a sweep's folder, and then a line of JSON for each row.
ExitStatus rows_command(const fs::path& folder);

/// Writes a matrix in the format that `out` ends in, or an operand as .npy.
ExitStatus convert_command(const fs::path& file, const fs::path& out, const EdgeOptions& edges,
                           const std::string& variable);

ExitStatus cache_command(bool clear);

}  // namespace clsweep
