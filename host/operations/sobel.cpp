// SPDX-License-Identifier: BSD-3-Clause
// Sobel's edges of a colour image.
#include <cstdlib>

#include "operations/drawn.hpp"
#include "operations/operands.hpp"
#include "operations/signature.hpp"
#include "operations/tensor.hpp"

namespace clsweep {
namespace {

const Signature sobel_signature("sobel", {{"H", 4096}, {"W", 4096}});

int luma_of(std::uint32_t pixel) {
  const auto channel = [pixel](int shift) { return static_cast<int>(pixel >> shift & 0xff); };
  return ((66 * channel(16) + 129 * channel(8) + 25 * channel(0) + 128) >> 8) + 16;
}

ValueSet with_edges(const Array& image) {
  const Tensor pixels(image.as<std::uint32_t>().data(), image.shape());
  const std::int64_t height = pixels.extent(0);
  const std::int64_t width = pixels.extent(1);
  const auto luma = [&](std::int64_t y, std::int64_t x) {
    return luma_of(y >= 0 && y < height && x >= 0 && x < width ? pixels(y, x) : 0);
  };
  std::vector<std::uint32_t> edges(image.size());
  parallel_each(height, 16, [&](std::int64_t y) {
    for (std::int64_t x = 0; x < width; ++x) {
      int gx = 0;
      int gy = 0;
      for (const auto& [offset, weight] : {std::pair{-1, 1}, {0, 2}, {1, 1}}) {
        gx += weight * (luma(y + offset, x + 1) - luma(y + offset, x - 1));
        gy += weight * (luma(y + 1, x + offset) - luma(y - 1, x + offset));
      }
      edges[y * width + x] = std::abs(gx) + std::abs(gy) > 32 ? 1 : 0;
    }
  });
  return {{{"IMAGE", image}},
          {{"EDGES", exactly(Array(std::move(edges)).reshaped(image.shape()))}}};
}

/// Draws slow ramps of colour plus `noise`. The top byte is random, since kernels must ignore it.
Array generated_image(std::uint64_t seed, const Shape& shape, std::int64_t ramp,
                      std::uint32_t noise) {
  return drawn_as<std::uint32_t>(seed, shape, [&](Random& random, std::int64_t at) {
    const std::int64_t y = at / shape[1];
    const std::int64_t x = at % shape[1];
    std::int64_t pixel = random.below(256);
    for (const std::int64_t way : {x, y, x + y}) {
      pixel = pixel << 8 | (std::abs(way % (2 * ramp) - ramp) + random.below(noise));
    }
    return pixel;
  });
}

/// The noise puts many gradients close to the threshold, where a wrong weight or rounding shows.
/// The second image is dark, so that the gradients along the border are near the threshold too.
void add_sobel_values(Case& result, Ingredients& ingredients) {
  require_room(result, sobel_signature);
  const Shape shape = shape_of({"H", "W"}, result.dimensions);
  const std::optional<Array> given = given_operand(ingredients, "IMAGE", shape, ElementType::u32);
  result.real =
      with_edges(given ? *given : generated_image(seed_of(ingredients, "IMAGE"), shape, 216, 40));
  result.exact = with_edges(generated_image(seed_of(ingredients, "dark"), shape, 1, 20));
  result.summary = fmt::format("{} x {} pixels", shape[0], shape[1]);
}

}  // namespace

const Operation sobel{counting_items(sobel_signature, {"H", "W"}, "pixels"), add_sobel_values};

}  // namespace clsweep
