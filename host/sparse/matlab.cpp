// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/matlab.hpp"

#include <bit>

#include "sparse/limits.hpp"
#include "sparse/matlab_elements.hpp"
#include "sparse/matlab_hdf5.hpp"
#include "sparse/matlab_variables.hpp"
#include "sparse/zlib_stream.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t matlab_header_bytes = 128;

/// The header ends in a version and "MI", both as 16-bit numbers in the file's byte order. The
/// version is 0x0100 for MATLAB's versions 5 to 7, and 0x0200 for 7.3.
int matlab_version(Source& source) {
  const std::string_view header = source.peek(matlab_header_bytes);
  if (header.size() < matlab_header_bytes || header.find_first_of("%#") == 0) {
    return 0;
  }
  const std::string_view mark = header.substr(matlab_header_bytes - 4);
  if (mark.ends_with("IM") && mark[0] == 0) {
    return mark[1];
  }
  return mark.ends_with("MI") && mark[1] == 0 ? mark[0] : 0;
}

/// The first word of an array: its class, and flags above that.
struct ArrayFlags {
  std::int32_t word;

  std::int32_t array_class() const { return word & 0xff; }
  bool is_struct() const { return array_class() == 2; }
  bool is_sparse() const { return array_class() == 5; }
  bool is_numeric() const { return array_class() >= 5 && array_class() <= 15; }
  bool has_dimensions() const { return array_class() != 17; }  // Such as a string or a table
  bool is_logical() const { return (word & 0x200) != 0; }
  bool is_complex() const { return (word & 0x800) != 0; }
};

/// Reads one variable, and the fields of a struct, into `variables`.
class ArrayParser {
 public:
  ArrayParser(MatlabElements& elements, MatlabVariables& variables)
      : elements_(elements), variables_(variables) {}

  /// Stops where nothing more is needed. A field has no name of its own, and gets `field_name`.
  void parse(MatlabTag tag, const std::string& field_name = "") {
    if (tag.type != MatlabType::array) {
      elements_.fail(fmt::format("the data type {}", static_cast<unsigned>(tag.type)), "an array");
    }
    if (tag.bytes == 0) {
      return;
    }
    const ArrayFlags flags{first_number("flags")};
    const std::vector<std::int32_t> extents =
        flags.has_dimensions() ? elements_.indices(elements_.tag()) : std::vector<std::int32_t>();
    const std::string name = field_name + elements_.text(elements_.tag());
    if (name.empty()) {
      return;  // MATLAB keeps the content of objects in a last array without a name.
    }
    if (flags.is_numeric() && extents.size() == 2) {
      const MatlabVariable variable{name, extents[0], extents[1], flags.is_sparse(),
                                    flags.is_complex()};
      variables_.offer(variable, [&] { return arrays_of(variable, flags); });
    } else if (flags.is_struct() && field_name.empty() && extents == std::vector{1, 1}) {
      parse_fields(name);
    } else {
      variables_.pass_over(name);
    }
  }

 private:
  std::int32_t first_number(std::string_view what) {
    const std::vector<std::int32_t> numbers = elements_.indices(elements_.tag());
    if (numbers.empty()) {
      elements_.fail("an empty element", what);
    }
    return numbers.front();
  }

  void parse_fields(const std::string& name) {
    const auto length = static_cast<std::size_t>(first_number("the length of the fields' names"));
    const std::string names = elements_.text(elements_.tag());
    for (std::size_t start = 0; length > 0 && start + length <= names.size(); start += length) {
      const std::string_view padded = std::string_view(names).substr(start, length);
      const MatlabTag tag = elements_.tag();
      const std::uint64_t end = elements_.position() + tag.bytes;
      parse(tag, fmt::format("{}.{}", name, padded.substr(0, padded.find('\0'))));
      elements_.skip_to(end);
    }
  }

  Csc arrays_of(const MatlabVariable& variable, ArrayFlags flags) {
    Csc arrays;
    MatlabTag tag = elements_.tag();
    require_capacity(variables_.place_of(variable), variable.rows, elements_.count_of(tag));
    if (variable.sparse) {
      arrays.rows = elements_.indices(tag);
      arrays.column_starts = elements_.indices(elements_.tag());
      tag = elements_.tag();
      // MATLAB tags the single bytes of a sparse logical matrix as doubles.
      if (flags.is_logical() && !arrays.column_starts.empty() && tag.type == MatlabType::f64 &&
          (tag.bytes == arrays.rows.size() ||
           std::int64_t{tag.bytes} < std::int64_t{8} * arrays.column_starts.back())) {
        tag.type = MatlabType::u8;
      }
    }
    arrays.values = elements_.values(tag);
    return arrays;
  }

  MatlabElements& elements_;
  MatlabVariables& variables_;
};

void read_variable(Source& source, bool swapped, MatlabVariables& variables) {
  MatlabElements elements(source, swapped);
  const MatlabTag tag = elements.tag();
  if (tag.type == MatlabType::compressed) {
    const auto content = inflated(source, tag.bytes);
    MatlabElements inner(*content, swapped);
    ArrayParser(inner, variables).parse(inner.tag());
    content->drain();
  } else {
    const std::uint64_t end = elements.position() + tag.bytes;
    ArrayParser(elements, variables).parse(tag);
    elements.skip_to(end);
  }
}

}  // namespace

bool is_matlab(Source& source) {
  const int version = matlab_version(source);
  return version == 1 || version == 2;
}

Csr read_matlab(Source& source, ElementType precision, std::string_view wanted) {
  if (matlab_version(source) == 2) {
    return read_matlab_hdf5(source, precision, wanted);
  }
  const bool little_endian = source.take(matlab_header_bytes).ends_with("IM");
  MatlabVariables variables(source.name(), wanted);
  while (!source.peek(1).empty()) {
    read_variable(source, little_endian != (std::endian::native == std::endian::little), variables);
  }
  return variables.take_matrix(precision);
}

}  // namespace clsweep
