// SPDX-License-Identifier: BSD-3-Clause
#include "given_csr.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

using Indices = std::vector<std::int32_t>;

/// Shifts indices to count from 0. Refuses a shifted index beyond `last`.
Indices from_zero(const Array& given, const char* name, int base, std::int64_t last) {
  return visit_elements(given, [&]<typename T>(std::span<const T> elements) {
    Indices indices(elements.size());
    if constexpr (std::is_integral_v<T>) {
      for (std::size_t at = 0; at < elements.size(); ++at) {
        if (std::cmp_less(elements[at], base) || std::cmp_greater(elements[at], last + base)) {
          refuse("found {}[{}] = {}, expected {} to {}", name, at, +elements[at], base,
                 last + base);
        }
        indices[at] = static_cast<std::int32_t>(elements[at] - base);
      }
    } else {
      refuse("found {} in {}, expected integers", name_of(given.type()), name);
    }
    return indices;
  });
}

/// Orders entries by their keys, which are below `extent`, and keeps the order of equal keys.
Indices stably_by(const Indices& entries, const Indices& keys, std::int64_t extent) {
  Indices firsts(extent + 1);
  std::ranges::for_each(keys, [&](std::int32_t key) { ++firsts[key + 1]; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  Indices ordered(entries.size());
  std::ranges::for_each(entries,
                        [&](std::int32_t entry) { ordered[firsts[keys[entry]]++] = entry; });
  return ordered;
}

}  // namespace

GivenCsr::GivenCsr(std::int64_t rows, std::int64_t cols, const Array& starts, const Array& columns,
                   int base, bool transposes) {
  Indices own_starts = from_zero(starts, "starts", base, static_cast<std::int64_t>(columns.size()));
  if (own_starts.front() != 0 || std::cmp_not_equal(own_starts.back(), columns.size()) ||
      !std::ranges::is_sorted(own_starts)) {
    refuse(
        "found starts from {} to {}, expected them to rise from the base {} by the {} entries and "
        "never fall",
        own_starts.front() + base, std::int64_t{own_starts.back()} + base, base, columns.size());
  }
  Indices own_columns = from_zero(columns, "columns", base, cols - 1);
  bool is_sorted = !transposes;
  for (std::int64_t row = 0; row < rows && is_sorted; ++row) {
    const auto end = own_columns.begin() + own_starts[row + 1];
    is_sorted =
        std::adjacent_find(own_columns.begin() + own_starts[row], end, std::greater_equal()) == end;
  }
  if (!is_sorted) {
    Indices own_rows(own_columns.size());
    for (std::int32_t row = 0; row < rows; ++row) {
      std::fill(own_rows.begin() + own_starts[row], own_rows.begin() + own_starts[row + 1], row);
    }
    if (transposes) {
      std::swap(own_rows, own_columns);
      std::swap(rows, cols);
    }
    places_.resize(own_rows.size());
    std::iota(places_.begin(), places_.end(), 0);
    own_starts.assign(rows + 1, 0);
    Indices kept;
    for (const std::int32_t entry :
         stably_by(stably_by(places_, own_columns, cols), own_rows, rows)) {
      std::int32_t& length = own_starts[own_rows[entry] + 1];
      if (length == 0 || kept.back() != own_columns[entry]) {
        kept.push_back(own_columns[entry]);
        ++length;
      }
      places_[entry] = static_cast<std::int32_t>(kept.size() - 1);
    }
    std::partial_sum(own_starts.begin(), own_starts.end(), own_starts.begin());
    own_columns = std::move(kept);
  }
  dimensions_ = {{"rows", rows}, {"cols", cols}, {"nnz", std::ssize(own_columns)}};
  structure_ = {{"Ap", Array(std::move(own_starts))}, {"Aj", Array(std::move(own_columns))}};
}

Array GivenCsr::sorted(const Array& values) const {
  if (keeps_order()) {
    return values;
  }
  if (values.size() != places_.size() ||
      (values.type() != ElementType::f32 && values.type() != ElementType::f64)) {
    refuse("found {} of {} in Ax, expected {} reals", values.size(), name_of(values.type()),
           places_.size());
  }
  std::vector<double> sums(dimensions_.at("nnz"));
  visit_elements(values, [&](auto given) {
    for (std::size_t entry = 0; entry < given.size(); ++entry) {
      sums[places_[entry]] += static_cast<double>(given[entry]);
    }
  });
  return values.type() == ElementType::f32 ? Array(std::vector<float>(sums.begin(), sums.end()))
                                           : Array(std::move(sums));
}

}  // namespace clsweep
