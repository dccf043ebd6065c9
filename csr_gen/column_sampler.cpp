// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/column_sampler.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

constexpr std::uint32_t word_bits = 64;

}  // namespace

void ColumnSampler::fill(std::span<std::int32_t> row, Random& random) {
  // A bit per column is affordable when it takes no more words than the row has entries.
  if (row.size() * word_bits >= cols_) {
    fill_dense(row, random);
  } else {
    fill_sparse(row, random);
  }
}

/// Floyd's sampling: one draw per entry, even for a full row.
void ColumnSampler::fill_dense(std::span<std::int32_t> row, Random& random) {
  taken_.assign(ceil_div(cols_, word_bits), 0);
  for (auto last = static_cast<std::uint32_t>(cols_ - row.size()); last < cols_; ++last) {
    const std::uint32_t drawn = random.below(last + 1);
    const bool is_taken = (taken_[drawn / word_bits] >> (drawn % word_bits) & 1) != 0;
    const std::uint32_t column = is_taken ? last : drawn;
    taken_[column / word_bits] |= std::uint64_t{1} << (column % word_bits);
  }
  auto next = row.begin();
  for (std::size_t word = 0; word < taken_.size(); ++word) {
    for (std::uint64_t bits = taken_[word]; bits != 0; bits &= bits - 1) {
      *next++ = static_cast<std::int32_t>(word * word_bits + std::countr_zero(bits));
    }
  }
}

/// Under one draw in 64 is a repeat, so replacing the repeats takes only a few rounds.
void ColumnSampler::fill_sparse(std::span<std::int32_t> row, Random& random) {
  for (auto missing = row.begin(); missing != row.end();) {
    draw_sorted({missing, row.end()}, random);
    std::inplace_merge(row.begin(), missing, row.end());
    missing = std::unique(row.begin(), row.end());
  }
}

/// A bucket sort. Uniform draws put about one in each bucket, which leaves insertion little to do.
void ColumnSampler::draw_sorted(std::span<std::int32_t> columns, Random& random) {
  const std::uint64_t buckets_per_column = (std::uint64_t{columns.size()} << 32) / cols_;
  const auto bucket_of = [&](std::uint32_t column) { return column * buckets_per_column >> 32; };

  draws_.resize(columns.size());
  bucket_starts_.assign(columns.size() + 1, 0);
  for (std::uint32_t& column : draws_) {
    column = random.below(cols_);
    ++bucket_starts_[bucket_of(column) + 1];
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  for (const std::uint32_t column : draws_) {
    columns[bucket_starts_[bucket_of(column)]++] = static_cast<std::int32_t>(column);
  }
  for (std::size_t sorted = 1; sorted < columns.size(); ++sorted) {
    for (std::size_t at = sorted; at > 0 && columns[at - 1] > columns[at]; --at) {
      std::swap(columns[at - 1], columns[at]);
    }
  }
}

}  // namespace clsweep
