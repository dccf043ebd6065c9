// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/numpy_matrices.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  const ElementType precision = fuzz::precision_for(size);
  fuzz::allow_refusal([&] {
    const StoredArray stored(*open_bytes(fuzz::file_name, fuzz::as_text(data, size)));
    for (const ElementType type : {ElementType::u8, ElementType::u16, ElementType::u32,
                                   ElementType::i32, ElementType::f32, ElementType::f64}) {
      fuzz::allow_refusal([&] {
        const Array array = stored.converted(type);
        fuzz::require(array.type() == type && array.shape() == stored.shape(),
                      "a conversion gives the type and keeps the shape");
      });
    }
    fuzz::require_sound(dense_from_npy(stored, precision), precision);
  });
  return 0;
}
