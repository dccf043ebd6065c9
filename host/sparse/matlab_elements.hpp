// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arrays/source.hpp"

namespace clsweep {

/// The numbers are those of MathWorks' "MAT-File Format".
enum class MatlabType : std::uint32_t {
  i8 = 1,
  u8 = 2,
  i16 = 3,
  u16 = 4,
  i32 = 5,
  u32 = 6,
  f32 = 7,
  f64 = 9,
  i64 = 12,
  u64 = 13,
  array = 14,
  compressed = 15,
};

struct MatlabTag {
  MatlabType type;
  std::uint32_t bytes;
};

/// Streams the data elements of a version 5 MAT-file. Each is a tag and then its bytes.
class MatlabElements {
 public:
  MatlabElements(Source& source, bool swapped) : source_(source), swapped_(swapped) {}

  std::uint64_t position() const { return position_; }

  /// Skips the padding of the element before.
  MatlabTag tag();

  /// How many numbers follow `tag`.
  std::int64_t count_of(MatlabTag tag) const;

  /// These read what follows `tag`. MATLAB stores numbers in the narrowest type that holds them.
  std::string text(MatlabTag tag);
  std::vector<double> values(MatlabTag tag);
  std::vector<std::int32_t> indices(MatlabTag tag);

  void skip_to(std::uint64_t position);

  [[noreturn]] void fail(std::string_view found, std::string_view expected) const;

 private:
  std::string take(std::size_t count);

  template <typename T>
  std::vector<T> numbers(MatlabTag tag);

  Source& source_;
  bool swapped_;
  std::uint64_t position_ = 0;
};

}  // namespace clsweep
