// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/array.hpp"

#include <array>

#include "support/error.hpp"

namespace clsweep {
namespace {

struct TypeFacts {
  std::string_view name;
  std::string_view in_opencl;
  std::size_t size;
};

/// The rows are in the order of ElementType.
constexpr std::array<TypeFacts, 12> type_facts{{{"u8", "uchar", 1},
                                                {"u16", "ushort", 2},
                                                {"u32", "uint", 4},
                                                {"u64", "ulong", 8},
                                                {"i8", "char", 1},
                                                {"i16", "short", 2},
                                                {"i32", "int", 4},
                                                {"i64", "long", 8},
                                                {"f16", "half", 2},
                                                {"f32", "float", 4},
                                                {"f64", "double", 8},
                                                {"none", "void", 1}}};

}  // namespace

std::string_view name_of(ElementType type) {
  return type_facts.at(static_cast<std::size_t>(type)).name;
}

std::string_view opencl_name_of(ElementType type) {
  return type_facts.at(static_cast<std::size_t>(type)).in_opencl;
}

std::size_t size_of(ElementType type) {
  return type_facts.at(static_cast<std::size_t>(type)).size;
}

ElementType element_type_named(std::string_view name) {
  for (const ElementType type : element_types) {
    if (name_of(type) == name) {
      return type;
    }
  }
  refuse("found the type '{}', expected u8, u16, u32, u64, i8, i16, i32, i64, f16, f32 or f64",
         name);
}

ElementType precision_named(std::string_view name) {
  if (name != "f32" && name != "f64" && name != "none") {
    refuse("found the precision {}, expected f32 or f64, or none for an operation without reals",
           name);
  }
  return name == "none" ? ElementType::none : element_type_named(name);
}

void Array::require_type(ElementType expected) const {
  if (type_ != expected) {
    refuse("found an array of {}, expected {}", name_of(type_), name_of(expected));
  }
}

}  // namespace clsweep
