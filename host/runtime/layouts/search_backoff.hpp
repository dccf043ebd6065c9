// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>

namespace clsweep {

/// Searching a slice of rows for structure takes longer than encoding it, and a graph has none.
/// So after several searches in vain, more and more slices are passed over until one succeeds.
class SearchBackoff {
 public:
  bool passes_over_next() {
    to_pass_ = std::max(to_pass_ - 1, -1);
    return to_pass_ >= 0;
  }

  /// Records that a search encoded `found` of a slice's `entries`.
  void record(std::int64_t found, std::int64_t entries) {
    failures_ = found * least_share < entries ? failures_ + 1 : 0;
    to_pass_ = std::clamp(failures_ - patience, 0, most_passed);
  }

 private:
  static constexpr std::int64_t least_share = 8;  ///< A search must find one entry in this many.
  static constexpr int patience = 4;
  static constexpr int most_passed = 32;

  int failures_ = 0;
  int to_pass_ = 0;
};

}  // namespace clsweep
