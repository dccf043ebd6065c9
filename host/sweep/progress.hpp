// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <string>

#include "support/stopwatch.hpp"

namespace clsweep {

/// On standard error: a bar with the time left on a terminal, a line per step in a log.
class Progress {
 public:
  Progress(std::string title, std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// An `important` line stays on a terminal too.
  void advance(std::string_view line, bool important);

  /// For steps that cost nothing, and so say nothing of the time left.
  void skip(std::size_t steps = 1);

 private:
  void draw() const;

  std::string title_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t skipped_ = 0;
  bool on_terminal_;
  Stopwatch stopwatch_;
};

}  // namespace clsweep
