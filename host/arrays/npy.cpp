// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/npy.hpp"

#include <bit>

#include "arrays/excerpt.hpp"
#include "arrays/npy_description.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// ElementType's names start with NumPy's letters.
char numpy_kind(ElementType type) {
  return name_of(type).front();
}

std::string native_numpy_type(ElementType type) {
  const char order = std::endian::native == std::endian::little ? '<' : '>';
  return fmt::format("{}{}{}", size_of(type) == 1 ? '|' : order, numpy_kind(type), size_of(type));
}

ElementType mappable_type(std::string_view file, const NpyDescription& description) {
  if (description.fortran_order && description.shape.size() > 1) {
    refuse("{}: found Fortran order, expected C order (numpy.ascontiguousarray gives it)", file);
  }
  for (const ElementType type : element_types) {
    if (description.kind == numpy_kind(type) && description.element_bytes == size_of(type) &&
        !description.swapped) {
      return type;
    }
  }
  refuse(
      "{}: found the type {}, expected integers or reals of at most 64 bits in this "
      "machine's byte order",
      file, excerpt(description.numpy_type));
}

}  // namespace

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
  file.write(npy_header(native_numpy_type(array.type()), shapeless ? Shape{0} : array.shape()));
  file.write(array.bytes());
  file.commit();
}

Array map_npy(const fs::path& path) {
  const auto source = open_file(path);
  NpyDescription description = read_npy_description(*source);
  const ElementType type = mappable_type(source->name(), description);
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
