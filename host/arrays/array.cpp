// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/array.hpp"

#include <array>

#include "support/error.hpp"

namespace clsweep {
namespace {

struct TypeFacts {
  std::string_view name;
  std::size_t size;
};

/// In the order of ElementType.
constexpr std::array<TypeFacts, 6> type_facts{
    {{"u8", 1}, {"u16", 2}, {"u32", 4}, {"i32", 4}, {"f32", 4}, {"f64", 8}}};

}  // namespace

std::string_view name_of(ElementType type) {
  return type_facts.at(static_cast<std::size_t>(type)).name;
}

std::size_t size_of(ElementType type) {
  return type_facts.at(static_cast<std::size_t>(type)).size;
}

ElementType element_type_named(std::string_view name) {
  for (std::size_t index = 0; index < type_facts.size(); ++index) {
    if (type_facts[index].name == name) {
      return static_cast<ElementType>(index);
    }
  }
  refuse("found the type '{}', expected u8, u16, u32, i32, f32 or f64", name);
}

void Array::require_type(ElementType expected) const {
  if (type_ != expected) {
    refuse("found an array of {}, expected {}", name_of(type_), name_of(expected));
  }
}

}  // namespace clsweep
