// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "cli/chosen_designs.hpp"
#include "sweep/sweep.hpp"

namespace clsweep {

struct OutputOptions {
  std::string format = "csv";
  int json_descriptor = -1;  ///< Also gets every record, for a program that drives the host.
};

/// Unbuffered, so that a reader gets each record as it is made and a full disk shows at once.
void print(std::string_view text, int descriptor = STDOUT_FILENO);

ExitStatus devices_command(const std::string& choice, const std::string& target,
                           const OutputOptions& output);
ExitStatus compile_command(const DesignOptions& designs, const Settings& settings);
ExitStatus run_command(const DesignOptions& designs, const SweepOptions& options,
                       const OutputOptions& output);
/// Prints a line of JSON for each pair of designs.
ExitStatus retime_command(const DesignOptions& designs, const SweepOptions& options,
                          const std::string& case_hash);

/// `design_folder` may be empty.
ExitStatus sol_command(const std::string& operation, const std::string& precision,
                       const fs::path& design_folder, const SweepOptions& options);
/// Each input's dimensions and features, without making its case.
ExitStatus features_command(const std::string& operation, const std::string& precision,
                            const ProblemOptions& problem);
/// For each case, what a design may be specialized on: its dimensions and index tables. Also its
/// name and folder.
ExitStatus structure_command(const std::string& operation, const std::string& precision,
                             const ProblemOptions& problem);
/// Writes the arrays that a design reads on one input, and prints the dimensions.
ExitStatus layout_command(const fs::path& folder, const SweepOptions& options);
/// Without sources, it brings results.csv up to date with what was synthesized.
ExitStatus merge_command(const std::vector<std::string>& sources, const fs::path& out);
ExitStatus cache_command(bool clear);

}  // namespace clsweep
