// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <string>

#include "support/stopwatch.hpp"

namespace clsweep {

/// Shows progress on standard error: a bar with the time left on a terminal, or else a line a step.
class Progress {
 public:
  Progress(std::string title, std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// An `important` line stays on a terminal too.
  void advance(std::string_view line, bool important);

  /// Counts a step that cost nothing, and so says nothing of the time left.
  void skip();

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
