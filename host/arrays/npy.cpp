// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <sstream>

#include "arrays/excerpt.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr bool is_little_endian = std::endian::native == std::endian::little;
constexpr std::size_t most_header_bytes = 1 << 16;
constexpr std::size_t most_dimensions = 64;  // NumPy's own limit
constexpr std::size_t longest_text = 256;

/// Cuts the first `opening` ... `closing` out of `text`, and returns what stood between the two.
std::optional<std::string> cut_out(std::string& text, std::string_view opening,
                                   std::string_view closing = "") {
  const std::size_t start = text.find(opening);
  const std::size_t end = start == text.npos ? start : text.find(closing, start + opening.size());
  if (end == text.npos) {
    return std::nullopt;
  }
  std::string between = text.substr(start + opening.size(), end - start - opening.size());
  text.erase(start, end + closing.size() - start);
  return between;
}

/// Keeps a blank only between two words or numbers, so that "1 2" cannot pass for 12.
std::string without_blanks(std::string_view text) {
  std::string joined;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word; joined += word) {
    if (!joined.empty() && is_name_character(joined.back()) && is_name_character(word.front())) {
      joined += ' ';
    }
  }
  return joined;
}

Shape parse_extents(std::string_view file, const std::string& text) {
  Shape shape;
  std::istringstream extents(text);
  for (std::string word; std::getline(extents, word, ',');) {
    const char* end = word.data() + word.size() - (word.ends_with('L') ? 1 : 0);  // Python 2's long
    std::int32_t extent = -1;
    if (std::from_chars(word.data(), end, extent).ptr != end || extent < 0) {
      refuse(
          "{}: found {} in the header, expected a dimension from 0 to {} (the limit of 32-bit "
          "indices)",
          file, excerpt(word), max_index);
    }
    shape.push_back(extent);
  }
  if (shape.size() > most_dimensions) {
    refuse("{}: found {} dimensions, expected at most {}", file, shape.size(), most_dimensions);
  }
  return shape;
}

/// The header is a Python dictionary. Once its three entries are cut out, only punctuation is left.
NpyDescription parse_dictionary(std::string_view file, std::string_view header) {
  std::string rest = without_blanks(header);
  std::ranges::replace(rest, '"', '\'');
  if (cut_out(rest, "'descr':[")) {
    refuse("{}: found a structured array, expected plain numbers", file);
  }
  NpyDescription description;
  description.fortran_order = cut_out(rest, "'fortran_order':True").has_value();
  const bool has_order = description.fortran_order || cut_out(rest, "'fortran_order':False");
  const auto type = cut_out(rest, "'descr':'", "'");
  const auto extents = cut_out(rest, "'shape':(", ")");
  if (!has_order || !type || !extents || (rest != "{,,}" && rest != "{,,,}")) {
    refuse("{}: found the header {}, expected a dictionary of descr, fortran_order and shape", file,
           excerpt(header));
  }
  description.numpy_type = *type;
  description.shape = parse_extents(file, *extents);
  return description;
}

/// Spells a type as NumPy does after the byte order, such as "f8".
std::string numpy_code(ElementType type) {
  return fmt::format("{}{}", name_of(type).front(), size_of(type));
}

void interpret_type(std::string_view file, NpyDescription& description) {
  std::string_view code = description.numpy_type;
  description.swapped = code.starts_with(is_little_endian ? '>' : '<');
  if (code.find_first_of("<>=|") == 0) {
    code.remove_prefix(1);
  }
  for (const ElementType type : element_types) {
    description.type = code == numpy_code(type) ? type : description.type;
  }
  std::size_t size = 0;
  const char* end = code.data() + code.size();
  const bool has_size = !code.empty() && std::from_chars(code.data() + 1, end, size).ptr == end;
  description.kind = has_size ? code.front() : '\0';
  const bool is_number =
      description.type || code == "b1" || (description.kind == 'f' && size == sizeof(long double));
  if (!is_number && !(description.is_text() && size >= 1 && size <= longest_text)) {
    const std::string_view what = code.starts_with('c')   ? "complex values"
                                  : code.starts_with('O') ? "pickled Python objects"
                                                          : "elements";
    refuse("{}: found {} of type {}, expected real numbers", file, what,
           excerpt(description.numpy_type));
  }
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

bool is_npy(Source& source) {
  return source.peek(npy_magic.size()) == npy_magic;
}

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
  NpyDescription description = parse_dictionary(source.name(), text);
  interpret_type(source.name(), description);
  description.element_count = count_elements(source.name(), description.shape);
  description.header_bytes = lead.size() + length_field.size() + length;
  return description;
}

std::string format_shape(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string npy_header(std::string_view numpy_type, const Shape& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t lead_bytes = npy_magic.size() + 4;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}",
                                 numpy_type, format_shape(shape));
  const std::size_t length = round_up(lead_bytes + text.size() + 1, alignment) - lead_bytes;
  text.resize(length, ' ');
  text.back() = '\n';
  const std::string version_and_length{1, 0, static_cast<char>(length & 0xff),
                                       static_cast<char>(length >> 8)};
  return std::string(npy_magic) + version_and_length + text;
}

void write_npy(const fs::path& path, const Array& array, const std::string& kind) {
  AtomicFile file(path, kind);
  // A default Array has no shape, which NumPy would take for one element.
  const bool shapeless = array.shape().empty() && array.bytes().empty();
  const char order = size_of(array.type()) == 1 ? '|' : is_little_endian ? '<' : '>';
  file.write(npy_header(order + numpy_code(array.type()), shapeless ? Shape{0} : array.shape()));
  file.write(array.bytes());
  file.commit();
}

Array map_npy(const fs::path& path) {
  const auto source = open_file(path);
  NpyDescription description = read_npy_description(*source);
  if (description.fortran_order && description.shape.size() > 1) {
    refuse("{}: found Fortran order, expected C order (numpy.ascontiguousarray gives it)",
           source->name());
  }
  if (!description.type || description.swapped) {
    refuse(
        "{}: found the type {}, expected integers or reals of at most 64 bits in this "
        "machine's byte order",
        source->name(), excerpt(description.numpy_type));
  }
  const ElementType type = *description.type;
  auto file = std::make_shared<const MappedFile>(path);
  const std::size_t expected_bytes = description.header_bytes + description.data_bytes();
  if (file->bytes().size() != expected_bytes) {
    refuse("{}: found {} bytes, expected {} for the shape {}", source->name(), file->bytes().size(),
           expected_bytes, format_shape(description.shape));
  }
  if (description.header_bytes % size_of(type) != 0) {
    refuse("{}: found a header of {} bytes, expected a multiple of {}", source->name(),
           description.header_bytes, size_of(type));
  }
  const std::string_view data = file->bytes().substr(description.header_bytes);
  return {type, std::move(description.shape), data, std::move(file)};
}

}  // namespace clsweep
