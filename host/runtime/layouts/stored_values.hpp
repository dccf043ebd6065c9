// SPDX-License-Identifier: BSD-3-Clause
// A layout that uses the values stores each in as few bytes as lose nothing.
#pragma once

#include "model/properties.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {

/// Sets the dimension `value_bytes` to 0 if all values are equal, and else to the size of a real.
inline bool share_one_value(const LayoutInput& input, Layout& layout) {
  const bool are_equal = input.rely_on(property::all_equal, layout);
  layout.dimensions["value_bytes"] = are_equal ? 0 : input.value_bytes();
  return are_equal;
}

/// Shrinks the layout's finished reorderings: to the one value if `value_bytes` is 0, and else to
/// f32 if that is exact. Looking at every value is not worth its time if the layout stores few
/// values.
inline void shrink_values(const LayoutInput& input, Layout& layout) {
  constexpr std::size_t few_in = 8;
  std::size_t kept = 0;
  for (const auto& [name, reordering] : layout.reorderings) {
    kept += reordering.positions.size();
  }
  std::int64_t& value_bytes = layout.dimensions.at("value_bytes");
  const bool narrows = value_bytes > 0 && kept > input.indices("Aj").size() / few_in &&
                       input.rely_on(property::exact_in_f32, layout);
  value_bytes = narrows ? std::int64_t{sizeof(float)} : value_bytes;
  for (auto& [name, reordering] : layout.reorderings) {
    reordering.narrows = narrows;
    if (value_bytes == 0) {
      reordering = {"Ax", Array(Indices{0})};
    }
  }
}

}  // namespace clsweep
