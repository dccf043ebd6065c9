// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cases/case.hpp"

namespace clsweep {

/// An operand's elements in another order.
struct Reordering {
  /// A position that becomes zero.
  static constexpr std::int32_t padding = -1;

  std::string operand;
  std::vector<std::int32_t> positions;
};

/// A transform of the operands that stay fixed from call to call. It is made from the structure
/// alone and only says where values go, so it serves every value set and cannot exploit any.
struct Layout {
  Integers dimensions;
  Arrays tables;
  std::map<std::string, Reordering> reorderings;
};

/// What a layout may look at: the case's dimensions and index arrays, and its own parameters.
class LayoutInput {
 public:
  LayoutInput(const Case& problem, Integers parameters, std::vector<std::string> operands = {})
      : problem_(problem), parameters_(std::move(parameters)), operands_(std::move(operands)) {}

  /// Those that the design names, for a layout that serves several operations.
  const std::vector<std::string>& operands() const { return operands_; }

  std::int32_t value_bytes() const {
    return static_cast<std::int32_t>(size_of(problem_.precision));
  }

  /// These refuse what is missing or out of range.
  std::int32_t dimension(std::string_view name) const;
  std::span<const std::int32_t> indices(std::string_view operand) const;
  std::size_t size_of_operand(std::string_view operand) const;
  std::int32_t parameter(std::string_view name, std::int32_t least, std::int32_t most) const;

 private:
  const Case& problem_;
  Integers parameters_;
  std::vector<std::string> operands_;
};

/// Refuses an unknown name. Throws Unsupported if the layout does not suit the case.
Layout make_layout(std::string_view name, const LayoutInput& input);

Array reorder(const Reordering& reordering, const Arrays& operands);

}  // namespace clsweep
