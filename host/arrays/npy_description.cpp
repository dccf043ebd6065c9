// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/npy_description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include "arrays/excerpt.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_header_bytes = 1 << 16;
constexpr std::size_t most_dimensions = 64;  // NumPy's own limit
constexpr std::size_t longest_text = 256;

/// The part of Python's literal syntax that headers use.
class HeaderParser {
 public:
  HeaderParser(std::string_view file, std::string_view text) : file_(file), rest_(text) {}

  NpyDescription parse() {
    NpyDescription description;
    std::set<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      keys.insert(key);
      expect(":");
      parse_value(key, description);
      if (!accept(",")) {
        expect("}");
        break;
      }
    }
    if (skip_blanks(); !rest_.empty()) {
      fail("nothing after the dictionary");
    }
    if (keys.size() != 3) {
      refuse("{}: found {} keys in the header, expected descr, fortran_order and shape", file_,
             keys.size());
    }
    return description;
  }

 private:
  void parse_value(std::string_view key, NpyDescription& description) {
    if (key == "descr") {
      if (accept("[")) {
        refuse("{}: found a structured array, expected plain numbers", file_);
      }
      description.numpy_type = string();
    } else if (key == "fortran_order") {
      description.fortran_order = accept("True");
      if (!description.fortran_order && !accept("False")) {
        fail("True or False");
      }
    } else if (key == "shape") {
      description.shape = shape();
    } else {
      refuse("{}: found the key {} in the header, expected descr, fortran_order or shape", file_,
             excerpt(key));
    }
  }

  Shape shape() {
    Shape extents;
    expect("(");
    while (!accept(")")) {
      if (extents.size() == most_dimensions) {
        fail(fmt::format("at most {} dimensions", most_dimensions));
      }
      extents.push_back(extent());
      accept("L");  // Python 2 marked its long integers.
      if (!accept(",")) {
        expect(")");
        break;
      }
    }
    return extents;
  }

  std::int64_t extent() {
    std::int32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) {
      fail(fmt::format("a dimension from 0 to {} (the limit of 32-bit indices)", max_index));
    }
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  std::string_view string() {
    skip_blanks();
    const bool opens = rest_.starts_with('\'') || rest_.starts_with('"');
    const std::size_t end = opens ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (end == std::string_view::npos) {
      fail("a quoted string");
    }
    const std::string_view content = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return content;
  }

  void skip_blanks() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
  }

  bool accept(std::string_view token) {
    skip_blanks();
    const bool present = rest_.starts_with(token);
    rest_.remove_prefix(present ? token.size() : 0);
    return present;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail(excerpt(token));
    }
  }

  [[noreturn]] void fail(std::string_view expected) const {
    refuse("{}: found {} in the header, expected {}", file_,
           excerpt(rest_.substr(0, rest_.find_last_not_of(" \n") + 1)), expected);
  }

  std::string_view file_;
  std::string_view rest_;
};

bool is_known_type(char kind, std::size_t size) {
  switch (kind) {
    case 'b':
      return size == 1;
    case 'i':
    case 'u':
      return size == 1 || size == 2 || size == 4 || size == 8;
    case 'f':
      return size == 2 || size == 4 || size == 8 || size == sizeof(long double);
    default:
      return (kind == 'S' || kind == 'U') && size >= 1 && size <= longest_text;
  }
}

void interpret_type(std::string_view file, NpyDescription& description) {
  std::string_view type = description.numpy_type;
  description.swapped = type.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  if (type.find_first_of("<>=|") == 0) {
    type.remove_prefix(1);
  }
  std::size_t size = 0;
  const char* end = type.data() + type.size();
  if (type.empty() || std::from_chars(type.data() + 1, end, size).ptr != end ||
      !is_known_type(type.front(), size)) {
    const std::string_view what = type.starts_with('c')   ? "complex values"
                                  : type.starts_with('O') ? "pickled Python objects"
                                                          : "elements";
    refuse("{}: found {} of type {}, expected real numbers", file, what,
           excerpt(description.numpy_type));
  }
  description.kind = type.front();
  description.element_bytes = description.kind == 'U' ? size * sizeof(char32_t) : size;
}

std::size_t count_elements(std::string_view file, const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    count = std::min(count * extent, max_index + 1);
  }
  if (count > max_index) {
    refuse("{}: found the shape {}, expected at most {} elements (the limit of 32-bit indices)",
           file, format_shape(shape), max_index);
  }
  return static_cast<std::size_t>(count);
}

std::string take_header_part(Source& source, std::size_t count) {
  std::string bytes = source.take(count);
  if (bytes.size() < count) {
    refuse("{}: found the end of the file, expected the rest of the .npy header", source.name());
  }
  return bytes;
}

}  // namespace

NpyDescription read_npy_description(Source& source) {
  if (const std::string_view start = source.peek(64); !start.starts_with(npy_magic)) {
    refuse("{}: found {}, expected a .npy file as numpy.save writes it", source.name(),
           start.empty() ? "an empty file" : excerpt(start));
  }
  const std::string lead = take_header_part(source, npy_magic.size() + 2);
  const int version = static_cast<unsigned char>(lead[npy_magic.size()]);
  if (version < 1 || version > 3) {
    refuse("{}: found .npy version {}, expected 1, 2 or 3", source.name(), version);
  }
  const std::string length_field = take_header_part(source, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t byte = 0; byte < length_field.size(); ++byte) {
    length |= std::size_t{static_cast<unsigned char>(length_field[byte])} << (8 * byte);
  }
  if (length > most_header_bytes) {
    refuse("{}: found a header of {} bytes, expected at most {}", source.name(), length,
           most_header_bytes);
  }
  const std::string text = take_header_part(source, length);
  NpyDescription description = HeaderParser(source.name(), text).parse();
  interpret_type(source.name(), description);
  description.element_count = count_elements(source.name(), description.shape);
  description.header_bytes = lead.size() + length_field.size() + length;
  return description;
}

std::string format_shape(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace clsweep
