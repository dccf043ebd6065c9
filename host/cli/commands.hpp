// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "cases/design_folders.hpp"
#include "sweep/sweep.hpp"

namespace clsweep {

/// The options hold all that a command line can say. Each command offers the flags of only a few
/// members.
struct Options : SweepOptions {
  std::vector<fs::path> designs;  ///< Each folder is a design, or holds designs.
  bool more_on_stdin = false;     ///< Paths that exceed a command line come separated by NUL.
  Shard shard;
  std::vector<std::string> gpu_kinds;  ///< Unless empty, the list limits where the designs run.
  std::string format = "csv";
  int json_descriptor = -1;  ///< A program that drives the host gets every record here.
  fs::path mirrored;         ///< See Mirror.
  std::string operation;
  std::string precision = "f32";
  std::string target;
  std::string design;
  std::string case_folder;
  std::string case_hash;
  std::vector<std::string> sources;
  std::string file;
  std::string variable;
  bool clear = false;
};

/// Prints without a buffer, so that a reader gets each record at once and a full disk shows early.
void print(std::string_view text, int descriptor = STDOUT_FILENO);

/// Prints one line of JSON, unless the descriptor is negative.
void print_json(const Json& value, int descriptor = STDOUT_FILENO);

// The help texts in main.cpp say what each command does.
ExitStatus devices_command(const Options& options);
ExitStatus compile_command(const Options& options);
ExitStatus run_command(const Options& options);
ExitStatus retime_command(const Options& options);
ExitStatus sol_command(const Options& options);
ExitStatus structure_command(const Options& options);
ExitStatus features_command(const Options& options);
ExitStatus layout_command(const Options& options);
ExitStatus answer_command(const Options& options);
ExitStatus merge_command(const Options& options);
ExitStatus cache_command(const Options& options);
ExitStatus rows_command(const Options& options);
ExitStatus convert_command(const Options& options);

}  // namespace clsweep
