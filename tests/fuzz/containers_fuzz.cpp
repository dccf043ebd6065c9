// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/numpy_matrices.hpp"
#include "sparse/read.hpp"

namespace clsweep {
namespace {

/// Few mutations of a zip survive its checksums, so the members of a .npz also get in directly, as
/// pairs of a name and a content that `separator` divides.
NpzMembers bare_members(std::string_view bytes) {
  constexpr std::string_view separator = "<|>";
  const auto take_part = [&] {
    const std::string_view part = bytes.substr(0, bytes.find(separator));
    bytes.remove_prefix(std::min(bytes.size(), part.size() + separator.size()));
    return part;
  };
  NpzMembers members;
  while (!bytes.empty()) {
    const std::string name(take_part());
    members.insert_or_assign(name, StoredArray(*open_bytes(fuzz::file_name, take_part())));
  }
  return members;
}

}  // namespace
}  // namespace clsweep

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  const ElementType precision = fuzz::precision_for(size);
  const std::string_view bytes = fuzz::as_text(data, size);
  fuzz::allow_refusal([&] {
    if (bytes.starts_with("format.npy")) {
      const Csr matrix = sparse_from_npz(fuzz::file_name, bare_members(bytes), precision);
      fuzz::require_sound(matrix, precision);
      return;
    }
    for (const Csr& matrix : parse_matrices(fuzz::file_name, bytes, precision)) {
      fuzz::require_sound(matrix, precision);
    }
  });
  return 0;
}
