// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <CLI/App.hpp>

#include "cli/commands.hpp"

namespace clsweep {

void add_design_flags(CLI::App& command, Options& options);
void add_build_flags(CLI::App& command, Settings& settings);
void add_edge_flags(CLI::App& command, EdgeOptions& edges);
void add_problem_flags(CLI::App& command, ProblemOptions& problem);
void add_profile_flag(CLI::App& command, Settings& settings);
void add_baseline_flags(CLI::App& command, Settings& settings);
void add_measure_flags(CLI::App& command, Settings& settings);

}  // namespace clsweep
