// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "arrays/half.hpp"
#include "support/memory.hpp"

namespace clsweep {

/// A device buffer holds elements of one of these types, named as in design.json. `none` is the
/// precision of an operation without reals, and no array has that type.
enum class ElementType { u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64, none };

inline constexpr std::array element_types{ElementType::u8,  ElementType::u16, ElementType::u32,
                                          ElementType::u64, ElementType::i8,  ElementType::i16,
                                          ElementType::i32, ElementType::i64, ElementType::f16,
                                          ElementType::f32, ElementType::f64};

/// The C++ types are in the order of ElementType.
using Elements = std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t,
                            std::int16_t, std::int32_t, std::int64_t, Half, float, double>;

std::string_view name_of(ElementType type);
std::string_view opencl_name_of(ElementType type);
std::size_t size_of(ElementType type);

constexpr bool is_integer(ElementType type) {
  return type < ElementType::f16;
}

/// Both functions refuse an unknown name.
ElementType element_type_named(std::string_view name);
ElementType precision_named(std::string_view name);

template <typename T, std::size_t index = 0>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, std::tuple_element_t<index, Elements>>) {
    return element_types[index];
  } else {
    return element_type_of<T, index + 1>();
  }
}

using Shape = std::vector<std::int64_t>;

/// An immutable row-major array in native byte order. Copies share the memory.
class Array {
 public:
  Array() = default;

  /// Views `bytes`, which `owner` keeps alive.
  Array(ElementType type, Shape shape, std::string_view bytes, std::shared_ptr<const void> owner)
      : type_(type), shape_(std::move(shape)), bytes_(bytes), owner_(std::move(owner)) {}

  /// Takes over `elements`, as a one-dimensional array.
  template <typename T>
  explicit Array(std::vector<T> elements)
      : type_(element_type_of<T>()), shape_{static_cast<std::int64_t>(elements.size())} {
    auto owned = std::make_shared<const std::vector<T>>(std::move(elements));
    bytes_ = {reinterpret_cast<const char*>(owned->data()), owned->size() * sizeof(T)};
    owner_ = std::move(owned);
  }

  /// The same elements under a shape of the same size.
  Array reshaped(Shape shape) const { return {type_, std::move(shape), bytes_, owner_}; }

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::string_view bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size() / size_of(type_); }

  /// Refuses if T is not the element type.
  template <typename T>
  std::span<const T> as() const {
    require_type(element_type_of<T>());
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

 private:
  void require_type(ElementType expected) const;

  ElementType type_ = ElementType::u8;
  Shape shape_;
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
};

/// Makes an array, all of whose elements `write` must set. A large array is made several times as
/// fast as from a vector, since it has huge pages and no thread clears it first.
template <typename T, typename Write>
Array written_array(std::size_t size, const Write& write) {
  const std::shared_ptr<char> memory = raw_memory(size * sizeof(T));
  write(std::span(reinterpret_cast<T*>(memory.get()), size));
  return {element_type_of<T>(),
          {static_cast<std::int64_t>(size)},
          {memory.get(), size * sizeof(T)},
          memory};
}

/// Calls `visitor` with the elements as a span of their own type.
template <std::size_t index = 0, typename Visitor>
auto visit_elements(const Array& array, Visitor&& visitor) {
  if constexpr (index + 1 < element_types.size()) {
    if (array.type() != element_types[index]) {
      return visit_elements<index + 1>(array, visitor);
    }
  }
  return visitor(array.as<std::tuple_element_t<index, Elements>>());
}

}  // namespace clsweep
