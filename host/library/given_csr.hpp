// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "model/case.hpp"

namespace clsweep {

/// A caller's CSR matrix, with indices of any width and base and with rows in any order.
class GivenCsr {
 public:
  /// `starts` has `rows` + 1 elements. Refuses indices that are no matrix of these sizes.
  GivenCsr(std::int64_t rows, std::int64_t cols, const Array& starts, const Array& columns,
           int base, bool transposes);

  /// The sizes and the indices are those of the sorted matrix, or of its transpose.
  const Integers& dimensions() const { return dimensions_; }
  Arrays take_structure() { return std::move(structure_); }

  /// Puts values from the caller's order into the sorted matrix's, and adds up duplicates.
  Array sorted(const Array& values) const;

  bool keeps_order() const { return places_.empty(); }

 private:
  Integers dimensions_;
  Arrays structure_;
  std::vector<std::int32_t> places_;  ///< The place of each given entry, unless nothing moves.
};

}  // namespace clsweep
