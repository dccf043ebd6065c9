// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/design.hpp"
#include "model/profile.hpp"

namespace clsweep {

using Indices = std::vector<std::int32_t>;

/// An operand's elements in another order.
struct Reordering {
  /// A position that takes no element.
  static constexpr std::int32_t padding = -1;

  std::string operand;
  Array positions;       ///< For each place, the i32 index of its element in the operand.
  Array background{};    ///< The padding's values, in the operand's type. Empty for zeros.
  bool narrows = false;  ///< Whether the elements are stored in f32.
  /// Streams are equal runs of places that draw on the same region of the operand at a time, as the
  /// diagonals of a matrix do. They are filled side by side, so that the operand is read only once.
  std::size_t streams = 1;

  ElementType type_for(const Array& values) const {
    return narrows ? ElementType::f32 : values.type();
  }
};

/// A transform of the operands that stay fixed from call to call. It only says where values go, so
/// it serves all values that have its `properties`.
struct Layout {
  Integers dimensions;
  Arrays tables;
  std::map<std::string, Reordering> reorderings;
  std::optional<Schedule> schedule;  ///< Set if the layout fixes the kernel's cycles.
  Properties properties;             ///< The layout relies on these properties of the values.
};

/// Adds the table of each task's first piece, and the dimension `tasks`; see balanced_tasks().
inline void add_tasks(Layout& layout, const std::string& table, std::vector<std::int32_t> firsts) {
  layout.dimensions["tasks"] = std::ssize(firsts) - 1;
  layout.tables[table] = Array(std::move(firsts));
}

/// Flattens structs whose members are all i32, and which a kernel declares alike.
template <typename Row>
Array table_of(const std::vector<Row>& rows) {
  std::vector<std::int32_t> table(rows.size() * sizeof(Row) / sizeof(std::int32_t));
  std::ranges::copy(std::as_bytes(std::span(rows)),
                    std::as_writable_bytes(std::span(table)).begin());
  return Array(std::move(table));
}

/// An operation's operands as a caller has them, without expected values or a second value set.
struct Operands {
  ElementType precision = ElementType::f32;
  Integers dimensions;
  Arrays arrays;
  /// A case allows only the properties that all its value sets have. Otherwise any may be used.
  std::optional<Properties> allowed{};
};

inline Operands operands_of(const Case& test_case) {
  return {test_case.precision, test_case.dimensions, test_case.real.operands, test_case.properties};
}

/// What a layout may look at: the dimensions, the index arrays, the properties of the values, and
/// its own parameters.
class LayoutInput {
 public:
  LayoutInput(const Operands& given, Integers parameters, std::vector<std::string> operands = {})
      : given_(given), parameters_(std::move(parameters)), operands_(std::move(operands)) {}

  /// The operands that the design names, for a layout that serves several operations.
  const std::vector<std::string>& operands() const { return operands_; }

  std::int32_t value_bytes() const { return static_cast<std::int32_t>(size_of(given_.precision)); }

  /// Whether the parameter `use_values` is 1 and Ax has the property, which `layout` then relies
  /// on. The matrix's indices must have been checked.
  bool rely_on(const char* property, Layout& layout) const;

  /// These four functions refuse a name that is missing or a value that is out of range.
  std::int32_t dimension(std::string_view name) const;
  std::span<const std::int32_t> indices(std::string_view operand) const;
  std::size_t size_of_operand(std::string_view operand) const;
  std::int32_t parameter(std::string_view name, std::int32_t least, std::int32_t most) const;

 private:
  const Operands& given_;
  Integers parameters_;
  std::vector<std::string> operands_;
};

/// Refuses an unknown name. Throws Unsupported if the layout does not suit the operands.
Layout make_layout(std::string_view name, const LayoutInput& input);

/// Makes all of a design's layouts, and merges them into one.
Layout lay_out(const Design& design, const Operands& operands);

/// Evaluates the expressions of a layout's parameters.
Integers parameters_of(const LayoutUse& use, const Design& design, const Integers& dimensions);

Array reorder(const Reordering& reordering, const Arrays& operands);

/// Writes the reordered operand to `memory`, which must have room for all positions.
void reorder_into(const Reordering& reordering, const Array& operand, char* memory);

/// Puts the elements of `reordered` back into their places in the operand at `memory`.
void restore_order(const Reordering& reordering, const Array& reordered, char* memory);

}  // namespace clsweep
