// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/matlab_elements.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr std::size_t element_piece = 1 << 16;

template <typename T>
T stored_number(const char* bytes, bool swapped) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (swapped) {
    std::reverse(copy.begin(), copy.end());
  }
  return std::bit_cast<T>(copy);
}

/// Calls `visitor` with a zero of the type, and returns false if that is no number's.
template <typename Visitor>
bool visit_number_type(MatlabType type, Visitor visitor) {
  const auto tried = [&](MatlabType candidate, auto zero) {
    if (type == candidate) {
      visitor(zero);
    }
    return type == candidate;
  };
  return tried(MatlabType::i8, std::int8_t{}) || tried(MatlabType::u8, std::uint8_t{}) ||
         tried(MatlabType::i16, std::int16_t{}) || tried(MatlabType::u16, std::uint16_t{}) ||
         tried(MatlabType::i32, std::int32_t{}) || tried(MatlabType::u32, std::uint32_t{}) ||
         tried(MatlabType::i64, std::int64_t{}) || tried(MatlabType::u64, std::uint64_t{}) ||
         tried(MatlabType::f32, float{}) || tried(MatlabType::f64, double{});
}

}  // namespace

MatlabTag MatlabElements::tag() {
  skip_to(round_up(position_, std::uint64_t{8}));
  const auto first = stored_number<std::uint32_t>(take(4).data(), swapped_);
  // Up to four bytes share the tag's eight, and their count is then in the type's upper half.
  if (const std::uint32_t few_bytes = first >> 16; few_bytes != 0) {
    if (few_bytes > 4) {
      fail(fmt::format("a small element of {} bytes", few_bytes), "at most 4");
    }
    return {MatlabType{first & 0xffff}, few_bytes};
  }
  return {MatlabType{first}, stored_number<std::uint32_t>(take(4).data(), swapped_)};
}

std::int64_t MatlabElements::count_of(MatlabTag tag) const {
  std::uint32_t size = 0;
  if (!visit_number_type(tag.type, [&](auto zero) { size = sizeof zero; }) ||
      tag.bytes % size != 0) {
    fail(fmt::format("{} bytes of the data type {}", tag.bytes, static_cast<unsigned>(tag.type)),
         "numbers");
  }
  return tag.bytes / size;
}

std::string MatlabElements::text(MatlabTag tag) {
  constexpr std::uint32_t longest = 1 << 24;
  if (tag.bytes > longest) {
    fail(fmt::format("names of {} bytes", tag.bytes), fmt::format("at most {}", longest));
  }
  return take(tag.bytes);
}

template <typename T>
std::vector<T> MatlabElements::numbers(MatlabTag tag) {
  const auto count = static_cast<std::size_t>(count_of(tag));
  if (count > element_piece) {
    require_memory(count * sizeof(T),
                   fmt::format("{}: a list of {} numbers", source_.name(), count));
  }
  std::vector<T> result;
  result.reserve(count);
  visit_number_type(tag.type, [&]<typename Stored>(Stored) {
    while (result.size() < count) {
      const std::string piece =
          take(std::min(count - result.size(), element_piece) * sizeof(Stored));
      for (std::size_t offset = 0; offset < piece.size(); offset += sizeof(Stored)) {
        const auto number = static_cast<double>(stored_number<Stored>(&piece[offset], swapped_));
        if (std::is_integral_v<T> && !(number >= 0 && number <= max_index)) {
          fail(fmt::format("the size or index {}", number), fmt::format("0 to {}", max_index));
        }
        result.push_back(static_cast<T>(number));
      }
    }
  });
  return result;
}

std::vector<double> MatlabElements::values(MatlabTag tag) {
  return numbers<double>(tag);
}

std::vector<std::int32_t> MatlabElements::indices(MatlabTag tag) {
  return numbers<std::int32_t>(tag);
}

void MatlabElements::skip_to(std::uint64_t position) {
  if (position < position_) {
    fail("an array that is longer than its tag says", "an intact one");
  }
  while (position_ < position) {
    take(std::min<std::uint64_t>(position - position_, element_piece));
  }
}

void MatlabElements::fail(std::string_view found, std::string_view expected) const {
  refuse("{}: found a damaged MAT-file with {}, expected {}", source_.name(), found, expected);
}

std::string MatlabElements::take(std::size_t count) {
  std::string bytes = source_.take(count);
  if (bytes.size() < count) {
    refuse("{}: found a MAT-file that ends inside a variable, expected the whole file",
           source_.name());
  }
  position_ += count;
  return bytes;
}

}  // namespace clsweep
