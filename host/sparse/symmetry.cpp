// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/symmetry.hpp"

#include <algorithm>
#include <utility>

#include "support/parallel.hpp"

namespace clsweep {

Triplets mirror_images(const Triplets& entries, Symmetry symmetry) {
  const auto off_diagonal = [](const Triplet& entry) { return entry.row != entry.col; };
  Triplets images;
  images.reserve(std::count_if(entries.begin(), entries.end(), off_diagonal));
  for (const Triplet& entry : entries) {
    if (off_diagonal(entry)) {
      images.push_back(
          {entry.col, entry.row, symmetry == Symmetry::skew ? -entry.value : entry.value});
    }
  }
  return images;
}

std::optional<Triplet> first_mirrored_pair(const std::vector<std::span<const Triplet>>& blocks) {
  std::vector<std::pair<std::int32_t, std::int32_t>> above;
  for (const auto block : blocks) {
    for (const Triplet& entry : block) {
      if (entry.row < entry.col) {
        above.emplace_back(entry.row, entry.col);
      }
    }
  }
  std::sort(above.begin(), above.end());
  std::vector<std::optional<Triplet>> found(blocks.size());
  parallel_for(blocks.size(), [&](std::size_t block) {
    for (const Triplet& entry : blocks[block]) {
      if (entry.row > entry.col &&
          std::binary_search(above.begin(), above.end(), std::pair(entry.col, entry.row))) {
        found[block] = entry;
        return;
      }
    }
  });
  std::erase(found, std::nullopt);
  return found.empty() ? std::nullopt : found.front();
}

}  // namespace clsweep
