// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arrays/npy.hpp"

namespace clsweep {

/// Whether NaN may stand for an element that is not there.
enum class Missing { refused, allowed };

/// A .npy array as its file stores it. The conversions give the elements in row-major order, and
/// refuse an element that does not fit by its position and value.
class StoredArray {
 public:
  /// Reads `source` to its end.
  explicit StoredArray(Source& source);

  const std::string& name() const { return name_; }
  const Shape& shape() const { return description_.shape; }

  Array converted(ElementType type, Missing missing = Missing::refused) const;
  std::vector<std::int32_t> indices() const;

  /// The elements stay doubles, but `precision` must be able to hold them.
  std::vector<double> values(ElementType precision) const;

  /// The ASCII content of an array that holds one string.
  std::string text() const;

 private:
  template <typename T>
  std::vector<T> elements(ElementType range = element_type_of<T>(),
                          Missing missing = Missing::refused) const;

  std::size_t stored_position(std::size_t position) const;
  [[noreturn]] void refuse_element(std::size_t position, long double value,
                                   std::string_view expected) const;

  std::string name_;
  NpyDescription description_;
  std::string bytes_;
};

}  // namespace clsweep
