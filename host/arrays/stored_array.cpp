// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/stored_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "arrays/excerpt.hpp"
#include "arrays/value_range.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

/// Every stored type fits a long double, so a conversion through it rounds only once.
using Loader = long double (*)(const char*);

template <typename Stored>
long double load(const char* bytes) {
  Stored value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<long double>(value);
}

Loader loader_for(std::string_view file, const NpyDescription& description) {
  if (description.is_text()) {
    refuse("{}: found text of type {}, expected real numbers", file,
           excerpt(description.numpy_type));
  }
  if (description.kind == 'b') {
    return [](const char* bytes) { return *bytes != 0 ? 1.0L : 0.0L; };
  }
  if (!description.type) {
    return load<long double>;
  }
  return visit_elements(Array(*description.type, {}, {}, nullptr),
                        []<typename T>(std::span<const T>) -> Loader { return load<T>; });
}

/// Stores `value` unless it is outside `range` or an integer type would change it.
template <typename T>
bool narrow(long double value, ElementType range, T& element) {
  if constexpr (std::is_integral_v<T>) {
    if (!(value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max())) {
      return false;
    }
    // The value goes through double, since x87 changes its rounding mode to make an integer.
    element = sizeof(T) < 8 ? static_cast<T>(static_cast<double>(value)) : static_cast<T>(value);
    return element == value;
  } else {
    element = static_cast<T>(value);
    return fits(element, range);
  }
}

template <typename T>
std::string expected_element(ElementType range) {
  if constexpr (std::is_integral_v<T>) {
    return fmt::format("a whole number from {} to {} (the range of {})",
                       +std::numeric_limits<T>::min(), +std::numeric_limits<T>::max(),
                       name_of(range));
  } else {
    return fitting_value(range);
  }
}

}  // namespace

StoredArray::StoredArray(Source& source)
    : name_(source.name()), description_(read_npy_description(source)) {
  const std::size_t size = description_.data_bytes();
  // While the buffer grows for the last time, its first half exists twice.
  require_memory(size + size / 2,
                 fmt::format("{}: an array of shape {}", name_, format_shape(shape())));
  bytes_ = source.take(size);
  if (bytes_.size() < size) {
    refuse("{}: found data that ends early, after {} bytes, expected {} for the shape {}", name_,
           bytes_.size(), size, format_shape(shape()));
  }
  if (const std::string_view rest = source.peek(64); !rest.empty()) {
    refuse("{}: found {} after the array, expected the end of the file", name_, excerpt(rest));
  }
  if (description_.swapped && !description_.is_text()) {
    for (std::size_t start = 0; start < size; start += description_.element_bytes) {
      std::reverse(&bytes_[start], &bytes_[start] + description_.element_bytes);
    }
  }
}

template <typename T>
std::vector<T> StoredArray::elements(ElementType range, Missing missing) const {
  const Loader loader = loader_for(name_, description_);
  require_memory(description_.element_count * sizeof(T), name_ + ": converting this array");
  std::vector<T> result(description_.element_count);
  parallel_each(result.size(), 1 << 18, [&](std::size_t position) {
    const std::size_t stored = description_.fortran_order ? stored_position(position) : position;
    const long double value = loader(&bytes_[stored * description_.element_bytes]);
    const bool is_missing =
        !std::is_integral_v<T> && missing == Missing::allowed && std::isnan(value);
    if (!narrow(value, range, result[position]) && !is_missing) {
      refuse_element(position, value, expected_element<T>(range));
    }
  });
  return result;
}

Array StoredArray::converted(ElementType type, Missing missing) const {
  return visit_elements(Array(type, {}, {}, nullptr), [&]<typename T>(std::span<const T>) {
    return Array(this->elements<T>(type, missing)).reshaped(shape());
  });
}

std::vector<std::int32_t> StoredArray::indices() const {
  return elements<std::int32_t>();
}

std::vector<double> StoredArray::values(ElementType precision) const {
  return elements<double>(precision);
}

std::string StoredArray::text() const {
  if (!description_.is_text() || description_.element_count != 1) {
    refuse("{}: found the type {} and the shape {}, expected one string", name_,
           excerpt(description_.numpy_type), format_shape(shape()));
  }
  // Without its zeros, ASCII is the same in bytes and in UTF-32 of either order.
  std::string content = bytes_;
  std::erase(content, '\0');
  return content;
}

/// Where Fortran order keeps the element that row-major order has at `position`.
std::size_t StoredArray::stored_position(std::size_t position) const {
  std::size_t stored = 0;
  for (std::size_t axis = shape().size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape()[axis]);
    stored = stored * extent + position % extent;
    position /= extent;
  }
  return stored;
}

void StoredArray::refuse_element(std::size_t position, long double value,
                                 std::string_view expected) const {
  Shape index(shape().size());
  auto rest = static_cast<std::int64_t>(position);
  for (std::size_t axis = index.size(); axis-- > 0;) {
    index[axis] = rest % shape()[axis];
    rest /= shape()[axis];
  }
  const auto rounded = static_cast<double>(value);
  refuse("{}: found {} at [{}], expected {}", name_,
         rounded == value ? fmt::format("{}", rounded) : fmt::format("{}", value),
         fmt::join(index, ", "), expected);
}

}  // namespace clsweep
