// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <set>
#include <string>

#include "model/record.hpp"

namespace clsweep {

/// Prints the files of a sweep's folder as they are made, for a program on another machine that
/// keeps a copy. Each is a line of JSON, with the `file` within the folder and its `text`.
class Mirror {
 public:
  /// The file `known` has a line for each file that the copy has. Without it, nothing is printed.
  Mirror(fs::path folder, const fs::path& known);

  /// Prints a record that was just made or reused. At a new problem, the ceilings and the last
  /// problem's final come too.
  void send(const Record& record);

  void send_the_rest();

 private:
  void send_all_in(const char* part);
  void send_file(const fs::path& file);

  fs::path folder_;
  std::set<fs::path> sent_;
  std::string case_hash_;
};

}  // namespace clsweep
